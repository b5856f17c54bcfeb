/* A driver with habits that the mock lacks. It hands over to a DLL beside it, uses the shared C runtime's streams, and
 * starts the command in VENDOR_CHILD. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

/* The build exports `look_up` under the name of the function that it imports. */
__declspec(dllimport) void *clGetExtensionFunctionAddress(const char *name);

void *look_up(const char *name) {
    printf("the vendor read %d from its input\n", getchar());
    if (getenv("VENDOR_CHILD"))
        WinExec(getenv("VENDOR_CHILD"), SW_HIDE);
    return clGetExtensionFunctionAddress(name);
}

/* For rundll32, as that command. */
void idle(void) {
    Sleep(INFINITE);
}
