/* A SANE backend for tests: a flatbed with a two-sided feeder, a button and a paper sensor.
   Numbers in files under $PUPPET say how it behaves, so a test can change it while libsane has it loaded. */
#include <sane/sane.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { COUNT, SOURCE, MODE, COMPRESSION, RESOLUTION, BUTTON, PAPER, OPTIONS };
enum { WIDTH = 64, HEIGHT = 48, BYTES = 3 * WIDTH * HEIGHT, TEXT = 16, CRASH = -1, HANG = -2, PAUSE = -3 };

#define CHOICE(key, list) \
    {key, key, key, SANE_TYPE_STRING, 0, TEXT, SANE_CAP_SOFT_SELECT | SANE_CAP_SOFT_DETECT, \
     SANE_CONSTRAINT_STRING_LIST, {.string_list = list}}
#define WORD(key, type, caps) {key, key, key, type, 0, sizeof(SANE_Word), SANE_CAP_SOFT_DETECT | caps, 0, {0}}

static SANE_String_Const sources[] = {"Flatbed", "ADF Back", "ADF Front", "ADF Duplex", NULL};
static SANE_String_Const modes[] = {"Lineart", "Color", NULL}, compressions[] = {"JPEG", "None", NULL};
static SANE_Option_Descriptor options[] = {
    WORD("", SANE_TYPE_INT, 0),
    CHOICE("source", sources),
    CHOICE("mode", modes),
    CHOICE("compression", compressions),
    WORD("resolution", SANE_TYPE_INT, SANE_CAP_SOFT_SELECT),
    WORD("scan", SANE_TYPE_BOOL, SANE_CAP_HARD_SELECT),
    WORD("page-loaded", SANE_TYPE_BOOL, SANE_CAP_HARD_SELECT),
};
static char chosen[OPTIONS][TEXT], name[32];
static int resolution, opened_at, back_is_next, sent, image;

static FILE *open_state(const char *key, const char *mode) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("PUPPET"), key);
    return fopen(path, mode);
}

static int get(const char *key) {
    int value = 0;
    FILE *file = open_state(key, "r");
    if (file && fscanf(file, "%d", &value) >= EOF) fclose(file);
    return value;
}

static void set(const char *key, int value) {
    FILE *file = open_state(key, "w");
    fprintf(file, "%d", value);
    fclose(file);
}

SANE_Status sane_puppet_init(SANE_Int *version, SANE_Auth_Callback unused) {
    *version = SANE_VERSION_CODE(1, 0, 0);
    return SANE_STATUS_GOOD;
}

SANE_Status sane_puppet_get_devices(const SANE_Device ***list, SANE_Bool local) {
    static SANE_Device device = {name, "Inkstand", "Puppet", "virtual device"};
    static const SANE_Device *devices[2];
    snprintf(name, sizeof name, "libusb:001:%03d", get("address"));
    devices[0] = get("address") ? &device : NULL;
    *list = devices;
    return SANE_STATUS_GOOD;
}

SANE_Status sane_puppet_open(SANE_String_Const wanted, SANE_Handle *handle) {
    if (get("busy")) return SANE_STATUS_DEVICE_BUSY;
    for (int option = SOURCE; option <= COMPRESSION; option++)
        strcpy(chosen[option], options[option].constraint.string_list[0]);
    opened_at = get("address");
    back_is_next = 0;
    *handle = options;
    return SANE_STATUS_GOOD;
}

const SANE_Option_Descriptor *sane_puppet_get_option_descriptor(SANE_Handle handle, SANE_Int option) {
    return option < OPTIONS ? &options[option] : NULL;
}

SANE_Status sane_puppet_control_option(SANE_Handle handle, SANE_Int option, SANE_Action action, void *value, SANE_Int *info) {
    if (opened_at != get("address")) return SANE_STATUS_IO_ERROR;
    if (info) *info = 0;
    int reading = action == SANE_ACTION_GET_VALUE, *word = value;
    if (options[option].type == SANE_TYPE_STRING) strcpy(reading ? value : chosen[option], reading ? chosen[option] : value);
    else if (option == RESOLUTION && !reading) resolution = *word > 200 ? 200 : *word;
    else if (option == RESOLUTION) *word = resolution;
    else if (option == COUNT) *word = OPTIONS;
    else if (option == PAPER) *word = get("sheets") > 0;
    else if ((*word = get("button"))) set("button", 0);
    if (option == BUTTON) set("polls", get("polls") + 1);
    return SANE_STATUS_GOOD;
}

SANE_Status sane_puppet_get_parameters(SANE_Handle handle, SANE_Parameters *parameters) {
    *parameters = (SANE_Parameters){SANE_FRAME_RGB, SANE_TRUE, 3 * WIDTH, WIDTH, HEIGHT, 8};
    return SANE_STATUS_GOOD;
}

SANE_Status sane_puppet_start(SANE_Handle handle) {
    if (strcmp(chosen[SOURCE], "Flatbed") && !back_is_next) {
        if (!get("sheets")) return SANE_STATUS_NO_DOCS;
        set("sheets", get("sheets") - 1);
    }
    back_is_next = !back_is_next && !strcmp(chosen[SOURCE], "ADF Duplex");
    set("images", image = get("images") + 1);
    sent = 0;
    return SANE_STATUS_GOOD;
}

/* Half-way through image number `fault_at`, it gives the status in `fault`, or crashes or hangs, or pauses
   until `fault_at` changes. Like some real backends, it resets the signal handlers. */
SANE_Status sane_puppet_read(SANE_Handle handle, SANE_Byte *data, SANE_Int most, SANE_Int *length) {
    *length = 0;
    signal(SIGTERM, SIG_DFL);
    while (sent >= BYTES / 2 && image == get("fault_at") && get("fault") == PAUSE) usleep(10000);
    if (sent >= BYTES / 2 && image == get("fault_at")) {
        if (get("fault") == CRASH) raise(SIGSEGV);
        while (get("fault") == HANG) sleep(1);
        return get("fault");
    }
    if (sent == BYTES) return SANE_STATUS_EOF;
    sent += *length = most < 3 * WIDTH ? most : 3 * WIDTH;
    memset(data, 255 - image, *length);
    return SANE_STATUS_GOOD;
}

void sane_puppet_cancel(SANE_Handle handle) { set("cancelled_at", get("images")); }
void sane_puppet_close(SANE_Handle handle) {}
void sane_puppet_exit(void) {}
