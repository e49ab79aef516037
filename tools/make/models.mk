# The examples with published weights, in examples/models. ARGS=... replaces their sample input.

CI_PACKAGES += espeak-ng libutf8proc-dev

WEIGHTS := $(MOONTENSOR_CACHE)/weights
RESNET := $(WEIGHTS)/timm/resnet18.a1_in1k
MINILM := $(WEIGHTS)/sentence-transformers/all-MiniLM-L6-v2
MINILM_ONNX := $(WEIGHTS)/Xenova/all-MiniLM-L6-v2

WORDS_MODULE := $(LUA_DIR)/words.so
SPEECH := build/speech.wav
SAMPLE_PHOTOS = $(sort $(realpath $(wildcard $(MODELS_ENV)/lib/python3*/site-packages/sklearn/datasets/images/*.jpg)))
SAMPLE_QUERY = examples/models/sentences.txt 'a bird hunting by the river'

$(WORDS_MODULE): examples/models/words.c $(LUA_DIR)/flags
	$(call announce,CC $< ($(LUA))) $(COMPILE) $(LUA_CFLAGS) $(SHARED) $< -lutf8proc -o $@

$(SPEECH):
	@mkdir -p $(@D)
	espeak-ng -w $@ 'She sells sea shells, and a heron waits by the river.'

.PHONY: weights example-classify example-rank example-rank-onnx example-spectrogram example-search
weights: models-env ## Download ResNet-18 and MiniLM from huggingface.co (WEIGHTS=folder)
	@'$(MODELS_ENV)/bin/python' tools/setup/fetch-models.py '$(WEIGHTS)'

example-classify: module weights ## Name what is in photos, with ResNet-18 (ARGS=photo.jpg)
	@$(RUN_LUA) examples/models/classify.lua '$(RESNET)' $(or $(ARGS),$(SAMPLE_PHOTOS))

example-rank: module weights $(WORDS_MODULE) ## Rank lines by meaning, with MiniLM (ARGS='FILE QUERY')
	@$(RUN_LUA) examples/models/rank.lua '$(MINILM)' $(or $(ARGS),$(SAMPLE_QUERY))

example-rank-onnx: module onnx weights $(WORDS_MODULE) ## The same with ONNX Runtime
	@$(RUN_LUA) examples/models/rank.lua --onnx '$(MINILM_ONNX)' $(or $(ARGS),$(SAMPLE_QUERY))

example-spectrogram: module $(if $(ARGS),,$(SPEECH)) ## Draw a recording (ARGS='SOUND.wav PICTURE.png')
	@$(RUN_LUA) examples/models/spectrogram.lua $(or $(ARGS),$(SPEECH) build/spectrogram.png)

example-search: module weights $(WORDS_MODULE) ## Open Neovim, with `:Similar some words` (ARGS=file)
	@$(LUA_ENV) MINILM='$(MINILM)' nvim --clean -S examples/embed/neovim/by_meaning.lua \
	    $(or $(ARGS),examples/models/sentences.txt)

test-models: weights $(WORDS_MODULE) $(SPEECH)
test-models: export MOONTENSOR_WEIGHTS := $(WEIGHTS)
test-models: export MOONTENSOR_SPEECH := $(SPEECH)
