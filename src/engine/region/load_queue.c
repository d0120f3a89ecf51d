#include "src/engine/region/load_queue.h"

#include <dirent.h>
#include <errno.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

#include "store/files/directory.h"
#include "store/hfile/trailer.h"

#define HEX "[0123456789abcdef]+"
#define STORE_FILE HEX "(_SeqId_[0-9]+_|_del)?"
#define LINK "([[:alnum:]_]+=)?[[:alnum:]_][[:alnum:]_.-]*=" HEX "-" STORE_FILE

/* HBase's loader passes over folders that no family could be named after, and over markers, Hadoop's
 * checksums, and whatever is named like a reference or a link. */
static const char other_folders[] = "^\\.|[[:cntrl:]:\\]|^recovered\\.edits$";
static const char other_files[] = "^(_.*|\\..*\\.crc|(" STORE_FILE "|" LINK ")\\..+|" LINK ")$";

typedef struct walk {
    const sl_env *env;
    sl_load_visitor visit;
    void *context;
    regex_t other_folders, other_files;
    bool found;
    sl_path stray; /* an HFile that was passed over */
} walk;

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strcmp((*a)->d_name, (*b)->d_name);
}

static bool matches(const regex_t *pattern, const char *name)
{
    return regexec(pattern, name, 0, NULL, 0) == 0;
}

static sl_status visit_folder(walk *self, const char *folder, const char *family, sl_error *err);

static sl_status visit_entry(walk *self, const char *folder, const char *name, const char *family,
                             sl_error *err)
{
    sl_path path;
    struct stat about;
    if (snprintf(path.text, sizeof path.text, "%s/%s", folder, name) >= (int)sizeof path.text)
        return sl_fail_system(err, ENAMETOOLONG, "cannot list", folder);
    sl_status status = sl_path_stat(self->env, path.text, true, &about, err);
    if (status != SL_OK)
        return status == SL_END ? SL_OK : status;
    if (S_ISDIR(about.st_mode) && !family && !matches(&self->other_folders, name))
        return visit_folder(self, path.text, name, err);
    if (!S_ISREG(about.st_mode))
        return SL_OK;
    bool is_hfile;
    if (!family || matches(&self->other_files, name)) {
        if (!self->found && sl_has_hfile_version(self->env, path.text, &is_hfile, NULL) == SL_OK && is_hfile)
            self->stray = path;
        return SL_OK;
    }
    status = sl_has_hfile_version(self->env, path.text, &is_hfile, err);
    if (status != SL_OK || !is_hfile)
        return status;
    self->found = true;
    return self->visit(self->context, path.text, family, err);
}

static sl_status visit_folder(walk *self, const char *folder, const char *family, sl_error *err)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0)
        return sl_fail_system(err, errno, "cannot list", folder);
    sl_status status = SL_OK;
    for (int i = 0; i < count; i++) {
        if (status == SL_OK)
            status = visit_entry(self, folder, entries[i]->d_name, family, err);
        free(entries[i]);
    }
    free(entries);
    return status;
}

sl_status sl_load_queue_each(const sl_env *env, const char *path, sl_load_visitor visit, void *context,
                             sl_error *err)
{
    struct stat about;
    sl_status status = sl_path_stat(env, path, true, &about, err);
    if (status != SL_OK || !S_ISDIR(about.st_mode))
        return sl_failed(status) ? status : visit(context, path, NULL, err);
    walk self = {.env = env, .visit = visit, .context = context};
    if (regcomp(&self.other_folders, other_folders, REG_EXTENDED | REG_NOSUB) != 0)
        return sl_out_of_memory(err);
    if (regcomp(&self.other_files, other_files, REG_EXTENDED | REG_NOSUB) == 0) {
        status = visit_folder(&self, path, NULL, err);
        regfree(&self.other_files);
    } else {
        status = sl_out_of_memory(err);
    }
    regfree(&self.other_folders);
    if (status == SL_OK && !self.found && self.stray.text[0])
        return sl_fail(
            err, SL_IO,
            "nothing to load: as in HBase, %s is passed over, since it lies in no family's folder, or "
            "its name starts with _ or with hex digits and a dot",
            self.stray.text);
    return status;
}
