//! Real servers in a sealed room.

use std::fs;
use std::process::Command;
use std::time::Duration;

use arc_core::tools::{Click, RegisterTarget, TypeText};
use arc_core::{Access, Host};
use arc_tests::browser::served::{self, ADMIN_PASSWORD};
use arc_tests::browser::{Tab, apps};
use arc_tests::{Calls, Folder, eventually, free_port, python, repository_root, succeed};
use serde_json::json;

use crate::app::ACT;

/// A sealed room on a repository of the folder's files. It shares these folders of `tests`.
async fn sealed(folder: Folder, shares: &[&str]) -> Tab {
    folder.commit("Start");
    let tab = Tab::on(Host::builder(), folder).await;
    let shares = shares.iter().map(|name| repository_root().join("tests").join(name));
    let seal = |settings: &mut arc_core::Settings| {
        (settings.access, settings.share) = (Access::Sealed, shares.collect());
    };
    tab.room.update(seal).await.unwrap();
    tab
}

/// Starts a command line in which `PORT` stands for the port, and returns its address.
async fn start(tab: &Tab, name: &str, command: &str, port: u16, health_path: &str) -> String {
    let command = command.replace("PORT", &port.to_string());
    let request = RegisterTarget::new(name, tab.folder.path(), command.split(' '), port);
    let target = tab.ok(request.health_path(health_path).timeout(Duration::from_secs(120))).await;
    assert_eq!(target.warnings, [""; 0]);
    target.url.clone()
}

async fn shows(tab: &Tab, text: &str) {
    tab.agent.ok(ACT, json!({"action": "expect", "text": text, "seconds": 60, "view": "none"})).await;
}

fn changes(tab: &Tab) -> String {
    tab.folder.git(&["status", "--porcelain", "--ignored"])
}

#[tokio::test]
async fn vite_reloads_hot_after_a_save_a_save_by_rename_and_a_checkout() {
    let folder = apps::vite_react();
    fs::rename(folder.join("_gitignore"), folder.join(".gitignore")).unwrap();
    let tab = sealed(folder, &["node_modules"]).await;
    tab.load(&start(&tab, "web", "npm run dev -- --port PORT", free_port(), "/").await).await;
    shows(&tab, "count is 0").await;
    tab.ok(Click::new("button")).await;

    // The count would be lost if the whole page were loaded again.
    let source = fs::read_to_string(tab.folder.join("src/App.jsx")).unwrap();
    tab.folder.write("src/App.jsx", source.replace("count is", "the total is"));
    shows(&tab, "the total is 1").await;
    tab.folder.write("src/.App.jsx.new", source.replace("count is", "the sum is"));
    fs::rename(tab.folder.join("src/.App.jsx.new"), tab.folder.join("src/App.jsx")).unwrap();
    shows(&tab, "the sum is 1").await;
    tab.folder.git(&["checkout", "-q", "."]);
    shows(&tab, "count is 1").await;
    assert_eq!(changes(&tab), "!! node_modules/\n");
    assert!(!tab.folder.join("node_modules/.vite").exists());
}

#[tokio::test]
async fn a_front_end_reaches_its_api_through_a_proxy_and_from_the_page() {
    let (folder, api) = (arc_tests::preview::vite_folder(), free_port());
    let ask = |url: &str| format!("await (await fetch('{url}')).text()");
    let (proxied, direct) = (ask("/api/proxied"), ask(&format!("http://localhost:{api}/api/direct")));
    folder.write(
        "index.html",
        format!("<body><script type=module>document.body.append({proxied}, {direct})</script>"),
    );
    folder.write(
        "vite.config.js",
        format!("export default {{server: {{proxy: {{'/api': 'http://127.0.0.1:{api}'}}}}}}"),
    );
    let server = "import http from 'node:http';
        http.createServer((request, reply) => {
            reply.writeHead(200, {'Access-Control-Allow-Origin': '*'}).end(`${request.url};`);
        }).listen(process.env.PORT);";
    folder.write("api.js", server);
    let tab = sealed(folder, &["node_modules"]).await;
    let web = start(&tab, "web", "npm run dev -- --port PORT", free_port(), "/");
    let (url, _) = tokio::join!(web, start(&tab, "api", "node api.js", api, "/"));
    tab.load(&url).await;
    shows(&tab, "/api/proxied;/api/direct;").await;
}

#[tokio::test]
async fn django_in_a_virtual_environment_writes_to_a_copy_of_its_database() {
    let manage = fs::read_to_string(repository_root().join("tests/apps/django/manage.py")).unwrap();
    let folder = Folder::with(&[("manage.py", &manage), (".gitignore", "db.sqlite3\n.venv/\n")]);
    succeed(python().args(["-m", "venv", "--without-pip", ".venv"]).current_dir(folder.path()));
    let packages = |mut python: Command| {
        succeed(python.args(["-c", "import site; print(site.getsitepackages()[0], end='')"]))
    };
    let (installed, own) = (packages(python()), packages(Command::new(folder.join(".venv/bin/python"))));
    succeed(Command::new("cp").args(["-a", "django", "asgiref", "sqlparse", &own]).current_dir(installed));
    let set_up = format!(
        "from django.core.management import call_command; call_command('migrate', verbosity=0); \
         User.objects.create_superuser('admin', password='{ADMIN_PASSWORD}')"
    );
    served::django_shell(folder.path(), &set_up);
    let tab = sealed(folder, &[]).await;
    tab.room.update(|settings| settings.share.push("db.sqlite3".into())).await.unwrap();
    let (database, before) = (fs::read(tab.folder.join("db.sqlite3")).unwrap(), changes(&tab));

    let command = ".venv/bin/python manage.py runserver 127.0.0.1:PORT";
    let url = start(&tab, "web", command, free_port(), "/admin/login/").await;
    tab.load(&format!("{url}admin/auth/group/add/")).await;
    tab.ok(TypeText::new(r#"textbox "Username:""#, "admin")).await;
    tab.ok(TypeText::new(r#"textbox "Password:""#, ADMIN_PASSWORD)).await;
    tab.ok(Click::new(r#"button "Log in""#)).await;
    shows(&tab, "Add group").await;
    tab.ok(TypeText::new(r#"textbox "Name:""#, "Editors")).await;
    tab.ok(Click::new(r#"button "Save""#)).await;
    shows(&tab, "was added successfully").await;
    assert!(fs::read(tab.folder.join("db.sqlite3")).unwrap() == database && changes(&tab) == before);
}

#[tokio::test]
async fn next_compiles_and_follows_an_edit() {
    let folder = Folder::with(&[(".gitignore", "node_modules/\n.next/\n")]);
    let argv = served::argv("next-files", 0);
    succeed(Command::new(&argv[0]).args(&argv[1..]).current_dir(folder.path()));
    let tab = sealed(folder, &[]).await;
    let url = start(&tab, "web", "npm run dev -- --port PORT", free_port(), "/").await;
    crate::app::open(&tab, &url).await;
    tab.agent
        .ok(ACT, json!({"action": "expect", "on": r#"button "Open Next.js Dev Tools""#, "seconds": 60}))
        .await;

    let source = fs::read_to_string(tab.folder.join("app/page.jsx")).unwrap();
    // Next.js does not tell a page of an edit that came before its socket was ready, so a person too may save again.
    eventually("the page showed the edit", async || {
        let heading = format!("<h1>Trolley {}", fastrand::u32(..));
        tab.folder.write("app/page.jsx", source.replace("<h1>Basket", &heading));
        tab.agent.envelope(ACT, json!({"action": "expect", "text": "Trolley", "seconds": 15})).await.is_ok()
    })
    .await;
    assert_eq!(changes(&tab), " M app/page.jsx\n!! node_modules/\n");
}
