/* Stands in for Force Dimension's library. The handle sinks 5 mm and comes 2 mm towards the user, and every force
   goes to the file that DHD_LOG names. After DHD_UNPLUG readings, the device has gone. */
#include <stdio.h>
#include <stdlib.h>

static FILE *log_file;
static int readings, enabled, emulating;

int dhdOpen(void) {
    log_file = fopen(getenv("DHD_LOG"), "w");
    setvbuf(log_file, NULL, _IOLBF, 0);
    return 3;
}
int dhdClose(char id) { return fprintf(log_file, "closed %d\n", id) < 0 || fclose(log_file); }
int dhdEnableForce(unsigned char on, char id) { enabled = on && id == 3; return 0; }
const char *dhdGetSystemName(char id) { return "omega.3"; }
const char *dhdErrorGetLastStr(void) { return "communication error"; }
int dhdEmulateButton(unsigned char on, char id) { emulating = on && id == 3; return 0; }
int dhdGetButton(int index, char id) { return index == 0 && emulating && getenv("DHD_PINCHED"); }
int dhdGetPosition(double *x, double *y, double *z, char id) {
    if (getenv("DHD_UNPLUG") && readings > atoi(getenv("DHD_UNPLUG"))) return -1;
    readings++;
    *x = readings > 200 ? 0.002 : 0, *y = 0, *z = readings > 100 ? 0.005 : 0.05;
    return id == 3 ? 0 : -1;
}
int dhdSetForce(double x, double y, double z, char id) {
    return enabled && fprintf(log_file, "%f %f %f\n", x, y, z) > 0 ? 0 : -1;
}
