#!/bin/sh
# The kernel's "go". GoNB runs "go get" before every cell, and that ignores
# go.work: it would ask the network for the newest gonum or gonbui although the
# module pins both. So fetch only when the workspace lacks one of the imports.
if [ "$*" = get ] && "$TDSNB_GO" list -deps . >/dev/null 2>&1; then
	exit 0
fi
exec "$TDSNB_GO" "$@"
