// Usage: cjson_tree SCENE.json
// Parses a scene into one cJSON tree and prints how many circles it has. It never frees the tree.
#include <cjson/cJSON.h>
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

int main(int argc, char **argv) {
    if (argc != 2)
        errx(2, "usage: cjson_tree SCENE.json");
    struct stat status;
    const int file = open(argv[1], O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) != 0)
        err(1, "%s", argv[1]);
    const size_t size = (size_t)status.st_size;
    const char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE | MAP_POPULATE, file, 0);
    if (text == MAP_FAILED)
        err(1, "%s", argv[1]);
    const cJSON *tree = cJSON_ParseWithLength(text, size);
    if (!tree)
        errx(1, "%s is not JSON", argv[1]);
    return printf("%d\n", cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(tree, "circles"))) <
           0;
}
