/* click PROGRAM [ARGUMENTS]: starts a program as Explorer does. If it then waits for Enter, prints its screen and
 * presses the key. Exits as the program does. */
#include <stdio.h>
#include <string.h>
#include <windows.h>

static HANDLE console(const char *name) {
    return CreateFileA(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, 0, OPEN_EXISTING, 0, 0);
}

static BOOL ends_within(HANDLE process, DWORD milliseconds) {
    return WaitForSingleObject(process, milliseconds) == WAIT_OBJECT_0;
}

int wmain(int argc, wchar_t **argv) {
    static char screen[1 << 14];
    SHELLEXECUTEINFOW start = {sizeof start, SEE_MASK_NOCLOSEPROCESS | SEE_MASK_FLAG_NO_UI,
                               .lpFile = argv[1], .lpParameters = argv[2], .nShow = SW_SHOWNORMAL};
    if (argc < 2 || !ShellExecuteExW(&start))
        return 99;

    /* The pause lets the program see that it is alone in its console. */
    while (!ends_within(start.hProcess, 5000)) {
        DWORD count;
        FreeConsole();
        AttachConsole(GetProcessId(start.hProcess));
        ReadConsoleOutputCharacterA(console("CONOUT$"), screen, sizeof screen - 1, (COORD){0, 0}, &count);
        if (strstr(screen, "Enter") && !ends_within(start.hProcess, 1000)) {
            INPUT_RECORD enter = {KEY_EVENT, .Event.KeyEvent = {TRUE, 1, VK_RETURN, .uChar.AsciiChar = '\r'}};
            puts(screen);
            WriteConsoleInputA(console("CONIN$"), &enter, 1, &count);
        }
        FreeConsole();
    }
    DWORD code;
    GetExitCodeProcess(start.hProcess, &code);
    return code;
}
