#!/bin/sh
# Fails if a built-in worker left an upload without its database row in the folder given.
status=0
for upload in "$1"/*.uploaded; do
  if [ -e "$upload" ] && [ ! -e "${upload%.uploaded}.recorded" ]; then
    echo "job $(basename "$upload" .uploaded) was uploaded but never recorded"
    status=1
  fi
done
exit $status
