#!/bin/sh
# Usage: embed.sh SCENE.json...
# Prints the C source that defines what builtin.h declares.
set -eu

echo '#include "scenes/file/builtin.h"'
echo 'const BuiltinScene BUILTIN_SCENES[] = {'
for file in "$@"; do
    description=$(sed -n 's/^  "description": \(".*"\),$/\1/p' "$file")
    printf '{"%s", %s, {\n' "$(basename "$file" .json)" \
        "${description:?$file needs a description, on a line of its own}"
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo ", $(wc -c <"$file")}},"
done
echo '{0}};'
