"""The calls on Windows' file handles that Python does not offer."""

from __future__ import annotations

import ctypes
import msvcrt
import os
import sys

assert sys.platform == "win32"

_READ, _WRITE, _APPEND = 0x80000000, 0x40000000, 0x00100004
_SHARE_ALL, _SHARE_WRITE = 7, 2
_CREATE_NEW, _OPEN_EXISTING, _OPEN_ALWAYS = 1, 3, 4
_FAIL_AT_ONCE, _EXCLUSIVE = 1, 2
_NOT_FOUND, _SHARING_VIOLATION = 2, 32
_DELETE_PENDING = 0xC0000056
_NO_HANDLE = -1

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateFileW.restype = ctypes.c_ssize_t
_last_status = ctypes.WinDLL("ntdll").RtlGetLastNtStatus
_last_status.restype = ctypes.c_uint32


def _create(path: str, access: int, share: int, disposition: int) -> int:
    handle: int = _kernel.CreateFileW(path, ctypes.c_uint32(access), share, None, disposition, 0, None)
    if handle == _NO_HANDLE:
        # A deleted file keeps its name while it is open, and Windows then reports that access is denied.
        code = _NOT_FOUND if _last_status() == _DELETE_PENDING else ctypes.get_last_error()
        raise OSError(0, ctypes.FormatError(code), path, code)
    return handle


def open_shared(path: str, flags: int) -> int:
    """Like `os.open`, which would keep everybody from renaming or deleting the file meanwhile."""
    access = _WRITE if flags & os.O_WRONLY else _READ | _WRITE if flags & os.O_RDWR else _READ
    if flags & os.O_WRONLY and flags & os.O_APPEND:
        access = _APPEND  # then two processes cannot write at the same place
    disposition = _CREATE_NEW if flags & os.O_EXCL else _OPEN_ALWAYS if flags & os.O_CREAT else _OPEN_EXISTING
    handle = _create(path, access, _SHARE_ALL, disposition)
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT | flags & os.O_APPEND)


def has_writer(path: str) -> bool:
    """Windows refuses a handle that tolerates no writer while there is one."""
    try:
        _kernel.CloseHandle(ctypes.c_void_p(_create(path, _READ, _SHARE_ALL - _SHARE_WRITE, _OPEN_EXISTING)))
    except OSError as error:
        return error.winerror == _SHARING_VIOLATION
    return False


def lock(handle: int, *, shared: bool) -> bool:
    flags, from_the_start = _FAIL_AT_ONCE | (0 if shared else _EXCLUSIVE), ctypes.create_string_buffer(32)
    return bool(_kernel.LockFileEx(ctypes.c_void_p(msvcrt.get_osfhandle(handle)), flags, 0, 1, 0, from_the_start))


def disk_space(folder: str) -> tuple[int, int]:
    free, size = ctypes.c_uint64(), ctypes.c_uint64()
    if not _kernel.GetDiskFreeSpaceExW(f"{folder}/", ctypes.byref(free), ctypes.byref(size), None):
        raise ctypes.WinError(ctypes.get_last_error())
    return size.value, free.value
