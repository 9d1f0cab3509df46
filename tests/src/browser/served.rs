//! The applications in tests/apps, which need a server of their own.

use std::path::Path;

use serde_json::Value;

use crate::{python, repository_root, succeed};

/// The password of Django's user `admin`.
pub const ADMIN_PASSWORD: &str = "open-sesame-42";

/// The argv that serves `pages`, `django` or `next` from an empty working folder.
pub fn argv(app: &str, port: u16) -> Vec<String> {
    let apps = repository_root().join("tests/apps");
    assert!(apps.join("dist").exists(), "tests/apps is not built: use tests/run.sh");
    vec![apps.join("serve.sh").display().to_string(), app.to_owned(), port.to_string()]
}

/// Runs Python in Django's shell, on the database in `folder`, and returns what it printed.
pub fn django_shell(folder: &Path, code: &str) -> String {
    let manage = repository_root().join("tests/apps/django/manage.py");
    succeed(python().arg(manage).args(["shell", "--verbosity", "0", "--command", code]).current_dir(folder))
}

/// Whether Django lets this user log in, and if so as `{"staff": bool, "permissions": [name]}`.
pub fn django_user(folder: &Path, name: &str, password: &str) -> Value {
    let code = format!(
        "import json; from django.contrib.auth import authenticate; \
         user = authenticate(username={name:?}, password={password:?}); \
         print(json.dumps(user and dict(staff=user.is_staff, permissions=sorted(user.get_all_permissions()))))"
    );
    serde_json::from_str(&django_shell(folder, &code)).unwrap()
}
