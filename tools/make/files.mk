# The checks of file formats that need more than the module.

CI_PACKAGES += zlib1g-dev
CI_STEPS += zlib-abi

ci-sanitize: export MOONTENSOR_TEST_EVERY_SAMPLE := 1

ci-zlib-abi:
	$(CC) $(CHECK_SYNTAX) tools/check/zlib.c
