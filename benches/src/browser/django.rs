//! The job in Django's admin: log in, add a user, make it staff, and find it in the list.

use arc_tests::Folder;
use arc_tests::browser::served::{self, ADMIN_PASSWORD};
use serde_json::{Value, json};

use super::server::Server;

const USER: &str = "ada";
const PASSWORD: &str = "analytical-1843";

/// A control, as a person who looks at the page would name it.
#[derive(Clone, Copy)]
pub(super) struct Control {
    pub role: &'static str,
    pub name: &'static str,
    /// Its table row, where the name alone is not enough. It is the page's last control of that name.
    pub row: Option<&'static str>,
    /// For the contenders that have no descriptions, when they know the pages.
    pub selector: &'static str,
}

/// What is done on one page.
pub(super) struct Form {
    pub fields: &'static [(Control, &'static str)],
    pub button: Control,
}

const fn control(role: &'static str, name: &'static str, selector: &'static str) -> Control {
    Control { role, name, row: None, selector }
}

const USERNAME: Control = control("textbox", "Username:", "#id_username");
const SAVE: Control = control("button", "Save", "[name=_save]");

pub(super) const JOB: [Form; 5] = [
    Form {
        fields: &[(USERNAME, "admin"), (control("textbox", "Password:", "#id_password"), ADMIN_PASSWORD)],
        button: control("button", "Log in", "[type=submit]"),
    },
    Form {
        fields: &[],
        button: Control { row: Some("Users"), ..control("link", "Add", "main .model-user .addlink") },
    },
    Form {
        fields: &[
            (USERNAME, USER),
            (control("textbox", "Password:", "#id_password1"), PASSWORD),
            (control("textbox", "Password confirmation:", "#id_password2"), PASSWORD),
        ],
        button: SAVE,
    },
    Form { fields: &[(control("checkbox", "Staff status", "#id_is_staff"), "true")], button: SAVE },
    Form {
        fields: &[(control("textbox", "Search", "#searchbar"), USER)],
        button: control("button", "Search", "#changelist-search [type=submit]"),
    },
];

impl Control {
    /// How every contender's line for it begins.
    pub(super) fn words(self) -> String {
        format!("{} \"{}\"", self.role, self.name)
    }

    fn description(self) -> String {
        self.row.map_or(self.words(), |row| format!("{} (in \"{row}\")", self.words()))
    }
}

impl Form {
    pub(super) fn controls(&self) -> impl Iterator<Item = Control> {
        self.fields.iter().map(|(control, _)| *control).chain([self.button])
    }

    pub(super) fn arc_steps(&self) -> Vec<Value> {
        let fields: Vec<_> = self
            .fields
            .iter()
            .map(|(field, text)| json!({"on": field.description(), "text": text}))
            .collect();
        let fill = (!fields.is_empty()).then(|| json!({"action": "fill", "fields": fields}));
        fill.into_iter().chain([json!({"action": "click", "on": self.button.description()})]).collect()
    }

    /// The arguments of Playwright's `browser_fill_form`.
    pub(super) fn playwright_fields(&self, target: impl Fn(Control) -> String) -> Value {
        let field = |&(field, value): &(Control, &str)| json!({"target": target(field), "name": field.name, "type": field.role, "value": value});
        json!({"fields": self.fields.iter().map(field).collect::<Vec<_>>()})
    }

    pub(super) fn agent_browser_commands(&self, target: impl Fn(Control) -> String) -> Vec<String> {
        let fill = |&(field, value): &(Control, &str)| match field.role {
            "checkbox" => format!("check {:?}", target(field)),
            _ => format!("fill {:?} {value}", target(field)),
        };
        self.fields.iter().map(fill).chain([format!("click {:?}", target(self.button))]).collect()
    }
}

pub(super) struct Django {
    server: Server,
    fresh_database: Vec<u8>,
}

impl Django {
    pub(super) fn serve() -> Self {
        let server = Server::start(Folder::empty(), |port| served::argv("django", port));
        Self { fresh_database: std::fs::read(server.folder.join("db.sqlite3")).unwrap(), server }
    }

    pub(super) fn url(&self, path: &str) -> String {
        self.server.url(&format!("admin/{path}"))
    }

    /// Whether a reply shows the result of the search, with the new user in it.
    pub(super) fn lists_the_user(reply: &str) -> bool {
        [USER, "2 total"].iter().all(|name| reply.contains(&format!("link \"{name}\"")))
    }

    /// Checks in the database that the job was done, and undoes it for the next contender.
    pub(super) fn check_and_reset(&self) {
        assert_eq!(served::django_user(self.server.folder.path(), USER, PASSWORD)["staff"], true);
        self.server.folder.write("db.sqlite3", &self.fresh_database);
    }

    /// Fills the list of users to the 100 rows that Django shows at once.
    pub(super) fn add_members(&self) {
        let code = "User.objects.bulk_create(User(username=f'member{n:02}') for n in range(99))";
        served::django_shell(self.server.folder.path(), code);
    }
}
