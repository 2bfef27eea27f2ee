"""The system calls that a program may make, as seccomp filters.

Whatever is not listed fails. That leaves no way to start a process, open a network socket, trace or limit the server,
or make something that outlives the run (shared memory, message queues, keys).
"""

import ctypes
import errno
import os
import struct
from collections.abc import Callable

_X86_64 = """
    read=0 write=1 readv=19 writev=20 pread64=17 pwrite64=18 open=2 openat=257 close=3 lseek=8 stat=4 fstat=5
    lstat=6 newfstatat=262 statx=332 access=21 faccessat=269 getdents64=217 getcwd=79 chdir=80 fchdir=81 readlink=89
    readlinkat=267 mkdir=83 mkdirat=258 rmdir=84 unlink=87 unlinkat=263 rename=82 renameat=264 chmod=90 fchmod=91
    fchmodat=268 umask=95 ftruncate=77 fsync=74 dup=32 dup2=33 dup3=292 pipe=22 pipe2=293 socketpair=53
    getsockname=51 sendto=44 recvfrom=45 poll=7 ppoll=271 select=23 pselect6=270 epoll_create1=291 epoll_ctl=233
    epoll_wait=232 epoll_pwait=281 brk=12 mmap=9 munmap=11 mremap=25 mprotect=10 madvise=28 futex=202
    set_robust_list=273 rseq=334 sched_yield=24 sched_getaffinity=204 rt_sigaction=13 rt_sigprocmask=14
    rt_sigreturn=15 sigaltstack=131 restart_syscall=219 kill=62 tgkill=234 alarm=37 pause=34 setitimer=38
    getitimer=36 nanosleep=35 clock_nanosleep=230 clock_gettime=228 clock_getres=229 gettimeofday=96 time=201
    times=100 getrusage=98 getrlimit=97 getpid=39 gettid=186 getppid=110 getuid=102 geteuid=107 getgid=104
    getegid=108 uname=63 getrandom=318 exit=60 exit_group=231 clone=56 fcntl=72 ioctl=16 prlimit64=302
    wait4=61 recvmsg=47 setpgid=109 prctl=157
"""
_AARCH64 = """
    read=63 write=64 readv=65 writev=66 pread64=67 pwrite64=68 openat=56 close=57 lseek=62 fstat=80 newfstatat=79
    statx=291 faccessat=48 getdents64=61 getcwd=17 chdir=49 fchdir=50 readlinkat=78 mkdirat=34 unlinkat=35
    renameat=38 fchmod=52 fchmodat=53 umask=166 ftruncate=46 fsync=82 dup=23 dup3=24 pipe2=59 socketpair=199
    getsockname=204 sendto=206 recvfrom=207 ppoll=73 pselect6=72 epoll_create1=20 epoll_ctl=21 epoll_pwait=22
    brk=214 mmap=222 munmap=215 mremap=216 mprotect=226 madvise=233 futex=98 set_robust_list=99 rseq=293
    sched_yield=124 sched_getaffinity=123 rt_sigaction=134 rt_sigprocmask=135 rt_sigreturn=139 sigaltstack=132
    restart_syscall=128 kill=129 tgkill=131 setitimer=103 getitimer=102 nanosleep=101 clock_nanosleep=115
    clock_gettime=113 clock_getres=114 gettimeofday=169 times=153 getrusage=165 getrlimit=163 getpid=172 gettid=178
    getppid=173 getuid=174 geteuid=175 getgid=176 getegid=177 uname=160 getrandom=278 exit=93 exit_group=94
    clone=220 fcntl=25 ioctl=29 prlimit64=261
    wait4=260 recvmsg=212 setpgid=154 prctl=167
"""
MACHINES = {"x86_64": (0xC000003E, _X86_64), "aarch64": (0xC00000B7, _AARCH64)}

# Calls that are safe only with certain values of one argument: its position, the values, and the error otherwise.
_RESTRICTED = {
    "fcntl": (1, (0, 1, 2, 3, 4, 1030), errno.EINVAL),  # duplicates and flags; a lease would stall other sandboxes
    "ioctl": (1, (0x5421, 0x5450, 0x5451), errno.ENOTTY),  # FIONBIO, FIONCLEX, FIOCLEX
    "prlimit64": (0, (0,), errno.EPERM),  # the caller's own limits
    "socketpair": (0, (1,), errno.EAFNOSUPPORT),  # AF_UNIX, with which asyncio wakes itself
}
_SERVER_ONLY = ("wait4", "recvmsg", "setpgid", "prctl")
_CLONE_THREAD = 0x10000
_LOAD, _IF_EQUAL, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x45, 0x06
_NUMBER_AT, _MACHINE_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 4, 22, 2

_Instruction = tuple[int, int, int, int]  # operation, steps skipped if true, steps skipped if false, operand


def confine_server() -> Callable[[], None]:
    """Confine this process for good, and return the function with which a fork gives up what only the server needs.

    There are two filters because a long one takes the kernel a millisecond to install.
    """
    prctl = ctypes.CDLL(None, use_errno=True).prctl
    prctl.argtypes = [ctypes.c_int, ctypes.c_ulong, ctypes.c_char_p, ctypes.c_ulong, ctypes.c_ulong]
    prctl(_PR_SET_DUMPABLE, 0, None, 0, 0)  # or a crash would be handed to the machine's crash reporter

    def installer(steps: list[_Instruction]) -> Callable[[], None]:
        code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))

        def install() -> None:
            if prctl(
                _PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, struct.pack("HP", len(steps), ctypes.addressof(code)), 0, 0
            ):
                raise OSError(ctypes.get_errno(), "the kernel refused the seccomp filter")

        return install

    machine, table = MACHINES[os.uname().machine]
    numbers = {name: int(number) for name, number in (entry.split("=") for entry in table.split())}
    installer(_server_filter(machine, numbers))()
    return installer(_program_filter(numbers))


def _server_filter(machine: int, numbers: dict[str, int]) -> list[_Instruction]:
    unknown = _FAIL | errno.ENOSYS  # on which the C library tries an older call
    steps = [(_LOAD, 0, 0, _MACHINE_AT), (_IF_EQUAL, 1, 0, machine), (_RETURN, 0, 0, unknown)]
    steps.append((_LOAD, 0, 0, _NUMBER_AT))
    for name, (position, values, error) in _RESTRICTED.items():
        steps += _by_argument(numbers[name], position, _choice(_IF_EQUAL, values, _ALLOW, _FAIL | error))
    return steps + _choice(_IF_EQUAL, tuple(numbers.values()), _ALLOW, unknown)


def _program_filter(numbers: dict[str, int]) -> list[_Instruction]:
    threads_only = _choice(_IF_ANY_BIT, (_CLONE_THREAD,), _ALLOW, _FAIL | errno.EAGAIN)
    return [
        (_LOAD, 0, 0, _NUMBER_AT),
        *_by_argument(numbers["clone"], 0, threads_only),
        *_choice(_IF_EQUAL, tuple(numbers[name] for name in _SERVER_ONLY), _FAIL | errno.EPERM, _ALLOW),
    ]


def _by_argument(number: int, position: int, choice: list[_Instruction]) -> list[_Instruction]:
    return [(_IF_EQUAL, 0, len(choice) + 1, number), (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * position), *choice]


def _choice(test: int, values: tuple[int, ...], if_any: int, otherwise: int) -> list[_Instruction]:
    tests = [(test, len(values) - index, 0, value) for index, value in enumerate(values)]
    return [*tests, (_RETURN, 0, 0, otherwise), (_RETURN, 0, 0, if_any)]
