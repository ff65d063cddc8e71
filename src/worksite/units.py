"""Factors between the SI units that the code works in and those that files and people use."""

MM_PER_M, CM_PER_M, MM_PER_CM, CM_PER_DM = 1000, 100, 10, 10
MS_PER_S, US_PER_S, US_PER_MS = 1000, 1_000_000, 1000
SECONDS_PER_MINUTE, MINUTES_PER_HOUR, SECONDS_PER_HOUR = 60, 60, 3600
KILO = M_PER_KM = 1000
PER_CENT = 100  # in the whole
MB, GB, GIB = 10**6, 10**9, 2**30  # bytes
FLOAT_BYTES = 8
FULL_BYTE = 255  # a colour's channel at its brightest
