//! How Chromium differs on this system.

pub(crate) const HOW_TO_INSTALL: &str = "install both, in one version: \
    sudo apt-get install chromium-headless-shell chromium-driver (Debian), \
    or npx @puppeteer/browsers install chrome-headless-shell and chromedriver (Ubuntu and others); \
    ARC_CHROME and ARC_CHROMEDRIVER give their paths if they are not on PATH";

pub(crate) const HOW_TO_GET_A_SANDBOX: &str = "the operator can install Chromium's setuid sandbox \
    (Debian: sudo apt-get install chromium-sandbox), use the google-chrome package, which Ubuntu's AppArmor \
    allows user namespaces, or allow them to this program in an AppArmor profile; \
    ARC_NO_SANDBOX=1 runs pages without the sandbox, which suits only a container or pages that are trusted";

/// The variables that say where it keeps files.
pub(crate) const FOLDER_VARIABLES: &[&str] = &["TMPDIR", "XDG_CONFIG_HOME"];
pub(crate) const FLAGS: &[&str] = &[];
pub(crate) const DISABLED_FEATURES: &[&str] = &[];

/// The modifier of Select All, Copy and their like.
pub(crate) const COMMAND_KEY: &str = "Control";
/// Whether it is a menu, which a headless browser lacks, that gives those keys their meaning.
pub(crate) const MENU_HANDLES_EDITING_KEYS: bool = false;
