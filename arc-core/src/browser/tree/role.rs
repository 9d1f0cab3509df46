//! The words that say what a node is and what state it is in.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! vocabulary {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[non_exhaustive]
        pub enum $name {
            $(
                #[doc = concat!("`", $word, "`.")]
                $(#[$doc])*
                #[serde(rename = $word)]
                $variant,
            )*
        }

        impl $name {
            pub(super) const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word that stands for it in the tree's text.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)*
                }
            }

            pub(super) fn from_word(word: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|known| known.as_str() == word)
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.as_str())
            }
        }
    };
}

vocabulary! {
    /// What a node is. Roles are ARIA's, but for the first four.
    Role {
        /// A run of the page's text, which is the node's name.
        Text = "text",
        /// Something that answers the pointer and has no role of its own.
        Clickable = "clickable",
        /// A frame, whose document is in its children.
        Iframe = "iframe",
        /// A part of a drawing.
        Shape = "shape",
        Alert = "alert",
        AlertDialog = "alertdialog",
        Application = "application",
        Article = "article",
        Audio = "audio",
        Banner = "banner",
        Blockquote = "blockquote",
        Button = "button",
        Canvas = "canvas",
        Cell = "cell",
        Checkbox = "checkbox",
        ColumnHeader = "columnheader",
        Combobox = "combobox",
        Complementary = "complementary",
        ContentInfo = "contentinfo",
        Dialog = "dialog",
        Figure = "figure",
        Form = "form",
        Grid = "grid",
        GridCell = "gridcell",
        Group = "group",
        Heading = "heading",
        Img = "img",
        Link = "link",
        List = "list",
        Listbox = "listbox",
        ListItem = "listitem",
        Log = "log",
        Main = "main",
        Menu = "menu",
        MenuBar = "menubar",
        MenuItem = "menuitem",
        MenuItemCheckbox = "menuitemcheckbox",
        MenuItemRadio = "menuitemradio",
        Meter = "meter",
        Navigation = "navigation",
        Option = "option",
        ProgressBar = "progressbar",
        Radio = "radio",
        RadioGroup = "radiogroup",
        Region = "region",
        Row = "row",
        RowHeader = "rowheader",
        Search = "search",
        Searchbox = "searchbox",
        Slider = "slider",
        SpinButton = "spinbutton",
        Status = "status",
        Switch = "switch",
        Tab = "tab",
        Table = "table",
        TabList = "tablist",
        TabPanel = "tabpanel",
        Textbox = "textbox",
        Timer = "timer",
        Toolbar = "toolbar",
        Tooltip = "tooltip",
        Tree = "tree",
        TreeGrid = "treegrid",
        TreeItem = "treeitem",
        Video = "video",
    }
}

vocabulary! {
    /// Something that holds of a node, such as that it is checked, or the kind of value that it takes.
    NodeState {
        Checked = "checked",
        Unchecked = "unchecked",
        /// Partly checked.
        Mixed = "mixed",
        Expanded = "expanded",
        Collapsed = "collapsed",
        Selected = "selected",
        Pressed = "pressed",
        /// It stands for the current page, step or day.
        Current = "current",
        Busy = "busy",
        Disabled = "disabled",
        ReadOnly = "readonly",
        Required = "required",
        Invalid = "invalid",
        Focused = "focused",
        Modal = "modal",
        Scrollable = "scrollable",
        /// Enter makes a new line in it.
        Multiline = "multiline",
        /// Several of its options can be chosen.
        Multiple = "multiple",
        /// A menu's item that opens another menu.
        Submenu = "submenu",
        /// It opens a menu, a list or a dialog.
        HasPopup = "haspopup",
        /// Its column is sorted from the least.
        Ascending = "ascending",
        /// Its column is sorted from the greatest.
        Descending = "descending",
        /// It is in the page with an opacity of 0, so nobody sees it.
        Transparent = "transparent",
        /// A field whose value is never read.
        Password = "password",
        /// A password field that holds something.
        Filled = "filled",
        /// A password field that holds nothing.
        Empty = "empty",
        Color = "color",
        Date = "date",
        DateTimeLocal = "datetime-local",
        File = "file",
        Month = "month",
        Time = "time",
        Week = "week",
        /// It is nested too deeply for its children to have been read.
        Unread = "unread",
        /// A frame whose document could not be read.
        Unavailable = "unavailable",
    }
}
