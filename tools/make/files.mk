# The checks of file formats that need more than the module.

SETUP_PACKAGES += libpng16-16 libturbojpeg0 libsndfile1 libmpg123-0
CI_PACKAGES += zlib1g-dev libpng-dev libturbojpeg0-dev libsndfile1-dev libmpg123-dev
CI_STEPS += zlib-abi codecs-abi

ci-sanitize: export MOONTENSOR_TEST_EVERY_SAMPLE := 1

ci-zlib-abi:
	$(CC) $(CHECK_SYNTAX) tools/check/zlib.c

ci-codecs-abi:
	$(CC) $(CHECK_SYNTAX) tools/check/codecs.c
