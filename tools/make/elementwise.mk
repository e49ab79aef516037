# SLEEF vectorises the rarer elementary functions. Without it they go through the C library.

SETUP_PACKAGES += libsleef3
