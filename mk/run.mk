# A stand-alone CUDA file, the debugger, and what an editor needs.

.PHONY: run debug run-parts-gpu run-parts-cpu

override FILE := $(value FILE)
override ARGS := $(value ARGS)
override FLAGS := $(value FLAGS)
override BLOCK := $(value BLOCK)
override THREAD := $(value THREAD)
export FILE ARGS FLAGS BLOCK THREAD

build/checked/hooks: build/host/grader/runtime/emulator/checks/hooks.o
	@mkdir -p $(@D)
	@nm $^ | sed -n 's/.* T __wrap_/--wrap=/p' >$(part) && $(finish)

ifneq ($(filter-out on off,$(CHECKS)),)
$(error CHECKS must be on or off, not '$(CHECKS)')
endif
EMULATED := $(if $(filter off,$(CHECKS)),cpu,checked)

run-parts-gpu: $(gpu_TOOLS) $(gpu_RUNTIME)
run-parts-cpu: $($(EMULATED)_TOOLS) $($(EMULATED)_RUNTIME) build/checked/hooks

run: export GPU_COMPILE = $(gpu_COMPILE)
run: export GPU_LINK = $(gpu_RUNTIME) $(gpu_LIBRARIES)
run: export CPU_COMPILE = $($(EMULATED)_COMPILE)
run: export CPU_LINK = $($(EMULATED)_RUNTIME) $(if $(filter checked,$(EMULATED)),-Wl$(comma)@build/checked/hooks) $($(EMULATED)_LIBRARIES)
run: ## Build and run any FILE=program.cu, on the GPU or the checked emulator. Takes ARGS=, FLAGS='-Ifolder more.cpp', CHECKS=off
	@[ -f "$$FILE" ] || { echo "There is no file '$$FILE'. Name one: make run FILE=program.cu" >&2; exit 2; }
	+@backend=$$($(MAKE) -s backend) && $(MAKE) -s run-parts-$$backend >&2 && NVCC_CHECK='$(NVCC_CHECK)' \
	LINKER="$$([ $$backend = gpu ] && echo '$(gpu_LINK)' || echo '$($(EMULATED)_LINK)')" bash tools/run_file.sh $$([ $$backend = gpu ] && echo gpu || echo $(EMULATED))

debug: ## Stop gdb or cuda-gdb in the kernel of EXERCISE=, on a case that fails. Takes CASE=, BLOCK=1,0, THREAD=3,2, SUBMISSION=
	+@variant=$$($(MAKE) -s backend | sed s/cpu/checked/) && $(MAKE) -s EXPLAIN=off build/host/bin/debug harness-$$variant && \
	build/host/bin/debug build/$$variant "$$([ $$variant = gpu ] && echo '$(or $(wildcard $(CUDA_ROOT)/bin/cuda-gdb),cuda-gdb)' || echo gdb)"

# clangd looks for this by itself.
all harness-gpu harness-checked showcase-gpu showcase-cpu: build/compile_commands.json
build/compile_commands.json: FORCE
	@mkdir -p $(@D) && bash tools/compile_commands.sh $(wildcard starter/*/*.cu starter/*/*.cpp solutions/*/*.cu) >$@.$$$$ && \
	{ cmp -s $@.$$$$ $@ && rm $@.$$$$ || mv -f $@.$$$$ $@; }
