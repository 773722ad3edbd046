# Why a kernel is slow: worked out from nvcc's code, or measured by Nsight Compute.

.PHONY: explain explainer try-explainer profile

# The PTX interpreter is a fourth kind of worker: nvcc's code for the student's file, linked with grader/runtime/interpreter in place of
# CUDA's runtime. The GPU and its flags are added when the file is built.
interpreted_COMPILE := $(filter-out -O2,$(gpu_BASE)) -lineinfo $(NVCCFLAGS)
define interpreted_settings
variant = interpreted
compile = $(interpreted_COMPILE)
link = $(CXX)
libraries = -pthread $(FILESYSTEM)
visible = starter/common $(CUDA_ROOT) $(CXX_ROOT) $(SANDBOX_PATHS)
capabilities = $(shell $(NVCC_PATH) --list-gpu-code | grep -oE '[0-9]+' | sort -nu)
card = $(CARD)
card_capability = $(patsubst sm_%,%,$(firstword $(SITE_ARCHS)))
version = $(shell $(NVCC_PATH) --version | grep release)
endef

build/interpreted/harness.ini: FORCE
	@$(call update,$@,$(interpreted_settings))

# These two need the toolkit's declarations, and no more of it.
WITH_TOOLKIT := build/interpreted/runtime.o build/interpreted/gpu_facts.o
build/interpreted/runtime.o: grader/runtime/interpreter/runtime.cpp
build/interpreted/gpu_facts.o: starter/common/gpu_facts.cu
$(WITH_TOOLKIT): build/interpreted/harness.ini build/host/flags
	@echo '  c++     $(filter %.cpp %.cu,$^)'
	@$(CXX) $(host_FLAGS) $(addprefix -isystem ,$(CUDA_INCLUDES)) $(depend) -x c++ -c $(filter %.cpp %.cu,$^) -o $(part) && $(finish_object)

INTERPRETER := $(call host_objects,$(filter-out %/runtime.cpp,$(wildcard grader/runtime/interpreter/*.cpp))) $(WITH_TOOLKIT)
SHARED_WITH_GRADING := $(WORKER_CORE) $(call host_objects,grader/core/text.cpp starter/common/files.cpp) $(ADVICE)

build/interpreted/harness/%.a: build/host/grader/exercises/%/entry.o $$(call serial_objects,$$*) $(SHARED_WITH_GRADING) $(INTERPRETER)
	@mkdir -p $(@D) && rm -f $(part)
	@ar qc $(part) $^ && $(finish)

# The baselines' estimated times. The explainer adds each when it first needs it, so here they are only forgotten.
# The students' pack holds them all, in place of the baselines' sources.
build/interpreted/baselines/%.json: build/host/bin/explain build/interpreted/harness/%.a grader/explain/cards.ini \
		$$(wildcard grader/exercises/$$*/baseline.* solutions/$$*/*.cu starter/$$*/*.hpp)
	@mkdir -p $(@D) && { cat $(filter %.json,$^) </dev/null | grep . || echo {}; } >$(part) && $(finish)

explainer: build/host/bin/explain build/interpreted/harness.ini $(CHOSEN:%=build/interpreted/harness/%.a) $(CHOSEN:%=build/interpreted/baselines/%.json)
	@:

# Grading uses it where it can be built, and does without where it cannot.
try-explainer: build/host/bin/grader $(SHARED_WITH_GRADING) $(CHOSEN:%=build/host/grader/exercises/%/entry.o)
	+@$(if $(NVCC_PATH),$(MAKE) -s explainer 2>build/explainer.log ||) rm -f build/interpreted/harness.ini
harness-gpu harness-checked: $(if $(EXPLAIN_FLAG),try-explainer)

define WITHOUT_NVCC
`make explain` reads the code that nvcc makes, and there is no nvcc here. On the cluster: module load cuda
Elsewhere it needs no GPU, no driver and no root. This installs nvcc alone, into your home folder:
    python3 -m pip install --target ~/nvcc nvidia-cuda-nvcc nvidia-cuda-cccl
    export PATH=~/nvcc/nvidia/cu13/bin:$$PATH
endef

explain: ## Say why EXERCISE= is slow, line by line, with nvcc and no GPU. Takes SUBMISSION=, FOR=GPU, WORKLOAD=
ifeq ($(NVCC_PATH),)
	@printf '%s\n' $(call quote,$(WITHOUT_NVCC)) >&2; exit 3
else
	+@backend=$$($(MAKE) -s backend 2>/dev/null) && \
	{ [ -e build/interpreted/harness.ini ] || bash tools/check_toolkit.sh $(gpu_BASE); } && \
	if [ $$backend = gpu ]; then $(MAKE) -s harness-gpu || backend=cpu; fi && $(MAKE) -s explainer && \
	TOOL_BACKEND=$$backend TOOL_OUT="$(if $(OUT_WAS_TYPED),$$OUT)" build/host/bin/explain
endif

NCU ?= $(or $(wildcard $(CUDA_ROOT)/bin/ncu),ncu)

profile: ## Measure EXERCISE= with Nsight Compute, on a GPU. Takes SUBMISSION=, WORKLOAD=
	+@[ "$$($(MAKE) -s backend 2>/dev/null)" = gpu ] || { \
	    printf '%s\n' 'Cannot profile: that needs nvcc and a GPU, as in: $(SRUN) make profile' '`make explain` works the same figures out without a GPU.' >&2; exit 3; }
	+@$(MAKE) -s build/host/bin/profile harness-gpu
	@TOOL_OUT="$(if $(OUT_WAS_TYPED),$$OUT)" build/host/bin/profile $(NCU)
