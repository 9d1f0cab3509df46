#!/bin/sh
# Starts every kind of process that escapes a naive supervisor, and then runs its arguments.
setsid sh -c 'touch setsid; exec sleep 600' &
(setsid sh -c '(touch forked; exec sleep 600) &' &)
setsid sh -c 'trap "" TERM; touch stubborn; sleep 600; :' &
sh -c 'touch suspended; kill -STOP $$' &
until [ -e setsid ] && [ -e forked ] && [ -e stubborn ] && [ -e suspended ]; do sleep 0.01; done
rm setsid forked stubborn suspended
"$@"
