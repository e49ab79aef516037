#!/bin/sh
# Prints the version, which is written in one place: MT_VERSION in moontensor.h.
sed -n 's/^#define MT_VERSION "\(.*\)"/\1/p' "$(dirname "$0")/../../src/moontensor.h"
