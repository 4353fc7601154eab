#!/bin/sh
# Deploys once for each workflow run. The line is its own key, so a crash cannot part them,
# and the lock keeps a copy from coming between the look and the write.
event=$2 action=$3 run=$4
[ "$event $action" = "workflow_run completed" ] || exit 0
exec 9>> deploys.log
flock 9
grep -qxF "deployed run $run" deploys.log || echo "deployed run $run" >&9
