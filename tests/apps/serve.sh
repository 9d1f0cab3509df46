#!/usr/bin/env bash
# Serves an application on 127.0.0.1. Django and Next.js write into the working folder, so use an empty one.
#
#   serve.sh pages PORT    /mui/, /antd/, /dnd-kit/, /monaco/, /codemirror/ and /tailwind/
#   serve.sh django PORT   /admin/, for the user admin with the password open-sesame-42
#   serve.sh next PORT     /
#   serve.sh next-files 0  only copies that application into the working folder
set -euo pipefail
apps=$(dirname "$(realpath "$0")")
port=${2:?usage: serve.sh pages|django|next PORT}

manage() {
    "$apps/../.venv/bin/python" "$apps/django/manage.py" "$@"
}

case $1 in
pages)
    exec node "$apps/server.js" "$port"
    ;;
django)
    if [[ ! -e db.sqlite3 ]]; then
        manage migrate --verbosity 0
        DJANGO_SUPERUSER_PASSWORD=open-sesame-42 manage createsuperuser --no-input --username admin --email ""
    fi
    exec "$apps/../.venv/bin/python" "$apps/django/manage.py" runserver --noreload "127.0.0.1:$port"
    ;;
next | next-files)
    if [[ ! -e package.json ]]; then
        cp -R "$apps/next/." .
        # Turbopack follows no link out of the project, so Next.js and what it needs are copied in.
        mkdir node_modules
        for package in .bin @next @swc baseline-browser-mapping caniuse-lite client-only nanoid next picocolors \
            postcss react react-dom scheduler source-map-js styled-jsx tslib; do
            cp -RP "$apps/node_modules/$package" node_modules/
        done
    fi
    [[ $1 == next-files ]] || exec npm run dev -- --port "$port"
    ;;
*)
    echo "$1 is not one of: pages, django, next" >&2
    exit 2
    ;;
esac
