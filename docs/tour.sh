#!/usr/bin/env bash
# Arc's main job from end to end. It installs what it needs, and leaves a screenshot, a report and nothing else.
# Usage: docs/tour.sh [FOLDER [WORDS…]]
# FOLDER is a Git repository with Markdown in it, this one by default. ARC names an `arc` that is already built.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(cd "${1:-$root}" && pwd)
query=${*:2}
# shellcheck source=tests/needs.sh
source "$root/tests/needs.sh"

need_rust
need_browser
if [[ -z ${ARC:-} ]]; then
    (cd "$root" && cargo build --locked --release --package arc-cli)
    ARC=${CARGO_TARGET_DIR:-$root/target}/release/arc
fi

scratch=$(mktemp -d)
export ARC_HOME=$scratch/state
trap '"$ARC" daemon stop >/dev/null; rm -rf "$scratch"' EXIT

arc() { "$ARC" -C "$folder" "$@"; }
say() { printf '\n# %s\n' "$*"; }
# Prints a command as one would type it, and runs it.
show() {
    local word line=
    for word; do [[ $word =~ ^[[:alnum:]@:/._-]+$ ]] && line+=" $word" || line+=" \"$word\""; done
    printf '\n$ arc%s\n' "$line"
    arc "$@" | tee "$scratch/last"
}
# data EXPRESSION COMMAND… prints part of a command's JSON.
data() { arc --json "${@:2}" | python3 -c "import json, sys; data = json.load(sys.stdin).get('data'); print($1)"; }
ref() { grep -m1 "$1" "$scratch/last" | grep -o '@e[0-9]*'; }

if [[ -z $query && $folder == "$root" ]]; then
    query="budget for each turn"
elif [[ -z $query ]]; then
    query=$(data "next((h['text'] for f in data['files'] for h in f['headings']), '')" ls)
fi
hit=$(data "'{start_line} {end_line} {path}'.format(**data['hits'][0]) if data and data['hits'] else ''" search -- "$query" || true)
if [[ -z $hit ]]; then
    echo "Nothing was found in the Markdown of $folder. Name words that are in it: docs/tour.sh FOLDER WORDS…" >&2
    exit 1
fi
read -r first last path <<<"$hit"

say "Search the folder, and read the lines of the best hit"
show search -n 3 "$query"
show read "$path:$first-$((last < first + 12 ? last : first + 12))"

say "Who changed those lines, and when?"
if [[ $(data "any(tool['name'] == 'git_log' for tool in data['tools'])" tools) == True ]]; then
    line=$(data "max((line['text'].strip().lstrip('-*#| ') for line in data['lines']), key=len)[:50]" read "$path:$first-$last")
    show history -n 2 "$line" "$path"
    show log -n 3 "$path"
else
    echo "The folder is in no Git repository, so it has no history."
fi

say "Only the operator can allow previews and the browser"
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
show room set --access full
show preview start notes --port "$port" --cwd "$root/docs/tour" -- python3 -m http.server "$port" --bind 127.0.0.1

say "Operate the page by ref"
show browser open "http://127.0.0.1:$port/"
show browser type "$(ref textbox)" "Seen in $path, line $first" --snapshot
show browser click "$(ref button)"
show browser expect --text "Saved: Seen in" --clean

say "Save what it showed as evidence, and send that to the operator, who listens with: arc events"
results=$(mktemp -d)
screenshot=$results/arc-tour.png
show browser screenshot "The list with one note" --output "$screenshot"
exec {events}< <(arc events 2>/dev/null)
read -r -t 30 -u "$events" _listening
show ui open-preview --artifact "$(data "data['artifacts'][0]['artifact_id']" artifact list)" --label "What I saw"
read -r -t 30 -u "$events" event
printf '\nThe operator got: %s\n' "$event"

say "Save those steps as a flow. A run starts the server, replays them and compares its screenshot with the last"
show flow save add-note
show preview stop notes
show flow run add-note
show flow run add-note
grep -q "no pixel changed" "$scratch/last"

say "Going back to Safe stops every server and browser. The evidence stays, and goes to a reviewer"
show room set --access safe
show flow list
show report -o "$results/report.html"
printf '\nThe screenshot is at %s\nThe report is at %s\n' "$screenshot" "$results/report.html"
