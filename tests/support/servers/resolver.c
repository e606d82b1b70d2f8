// Preloaded by HostName: a name under .test has the address in the test's file of that name.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int getaddrinfo(const char *name, const char *service, const struct addrinfo *hints, struct addrinfo **found) {
    typeof(&getaddrinfo) next = dlsym(RTLD_NEXT, "getaddrinfo");
    const char *suffix = name ? strrchr(name, '.') : NULL;
    if (!suffix || strcmp(suffix, ".test") != 0) {
        return next(name, service, hints, found);
    }
    char path[PATH_MAX], ip[16];
    snprintf(path, sizeof path, "%s/%s", getenv("PREHEAT_TEST_SCRATCH"), name);
    FILE *file = fopen(path, "re");
    if (!file) {
        return EAI_AGAIN;
    }
    int fields = fscanf(file, "%15[0-9.]", ip);
    fclose(file);
    return fields == 1 ? next(ip, service, hints, found) : EAI_AGAIN;
}

// With glibc, PHP loads extensions with RTLD_DEEPBIND, which would hide the function above from them.
#ifdef RTLD_DEEPBIND
void *dlopen(const char *path, int flags) {
    typeof(&dlopen) next = dlsym(RTLD_NEXT, "dlopen");
    return next(path, flags & ~RTLD_DEEPBIND);
}
#endif
