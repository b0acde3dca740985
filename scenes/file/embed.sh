#!/bin/sh
# Usage: embed.sh SCENE.json...
# Prints the C source that defines what builtin.h declares.
set -eu

echo '#include "scenes/file/builtin.h"'
echo 'const EmbeddedScene embedded_scenes[] = {'
for file in "$@"; do
    echo "{\"$(basename "$file" .json)\","
    od -An -v -tx1 "$file" | sed 's/ /\\x/g; s/.*/"&"/'
    echo ", $(wc -c <"$file")},"
done
echo '};'
echo "const size_t embedded_scene_count = $#;"
