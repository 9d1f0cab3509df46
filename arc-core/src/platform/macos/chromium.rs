//! How Chromium differs on this system.

pub(crate) const HOW_TO_INSTALL: &str = "install both, in one version: \
    npx @puppeteer/browsers install chrome-headless-shell@stable, and the same for chromedriver@stable; \
    then set ARC_CHROME and ARC_CHROMEDRIVER to the paths that it prints";

pub(crate) const HOW_TO_GET_A_SANDBOX: &str = "the operator can start Arc outside any sandbox of its own, \
    since one cannot be nested in another; ARC_NO_SANDBOX=1 runs pages without Chromium's, \
    which suits only pages that are trusted";

/// The variables that say where it keeps files. It ignores `TMPDIR`, which only the driver reads.
pub(crate) const FOLDER_VARIABLES: &[&str] = &["TMPDIR", "MAC_CHROMIUM_TMPDIR"];
/// Otherwise it may ask the user for the password of their keychain.
pub(crate) const FLAGS: &[&str] = &["--use-mock-keychain"];
/// A browser that is killed would leave that copy of itself behind.
pub(crate) const DISABLED_FEATURES: &[&str] = &["MacAppCodeSignClone"];

/// The modifier of Select All, Copy and their like.
pub(crate) const COMMAND_KEY: &str = "Meta";
/// Whether it is a menu, which a headless browser lacks, that gives those keys their meaning.
pub(crate) const MENU_HANDLES_EDITING_KEYS: bool = true;
