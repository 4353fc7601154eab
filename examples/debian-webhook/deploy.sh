#!/bin/sh
# Deploys when a workflow run completes, and again when GitHub redelivers that event.
event=$2 action=$3 run=$4
[ "$event $action" = "workflow_run completed" ] || exit 0
echo "deployed run $run" >> deploys.log
