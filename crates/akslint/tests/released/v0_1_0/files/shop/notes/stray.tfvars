# Written for release 0.1.0 (commit 3dad76d). NEVER EDIT.

owner = "nobody"
