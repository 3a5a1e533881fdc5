# Written for release 0.1.0 (commit 3dad76d). NEVER EDIT.

max_pods = 300 # akslint-ignore: max-pods
