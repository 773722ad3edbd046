# The programs that students run. ./NAME is a link to build/gpu/bin/NAME or build/cpu/bin/NAME.

# With nvcc the build is for the GPU even when none is in sight, because students compile on a head node.
PROGRAM_BACKEND := $(or $(BACKEND),$(if $(NVCC_PATH),gpu,cpu))

.PHONY: all doctor $(PROGRAMS)

all: $(PROGRAMS) ## Build the programs (the default)
ifeq ($(BACKEND)$(NVCC_PATH),)
	@echo 'There is no nvcc here, so these programs use the emulator. For a GPU: module load cuda; $(SRUN) make'
endif

define program_rule
build/$2/bin/$($1_PROGRAM): build/$2/starter/$1/cuda_$1.o build/host/starter/$1/main.o $(call serial_objects,$1) \
		build/host/starter/common/command_line.o $(COMMON) $($2_RUNTIME)
	@mkdir -p $$(@D)
	@$($2_LINK) $$^ -o $$(part) $($2_LIBRARIES) && $$(finish)
endef
$(foreach exercise,$(EXERCISES),$(foreach variant,gpu cpu,$(eval $(call program_rule,$(exercise),$(variant)))))

$(PROGRAMS): %: build/$(PROGRAM_BACKEND)/bin/%
	@if [[ $(PROGRAM_BACKEND) == cpu && -e $@ && $$(readlink $@) != $< ]]; then \
	    echo "./$@ stays the GPU's build. The emulator's is $<"; \
	elif [[ $$(readlink $@) != $< ]]; then ln -sfn $< $@; fi

build/gpu/doctor: build/gpu/grader/runtime/doctor.o $(gpu_RUNTIME)
	@$(gpu_LINK) $^ -o $(part) $(gpu_LIBRARIES) && $(finish)

doctor: ## Check job, toolkit, driver and GPU, and measure the GPU's peaks
	@echo 'Compiler  $(or $(CXX_VERSION),none: on the cluster only jobs have one)'
	@bash tools/doctor.sh job $(ALLOWANCE)
ifeq ($(NVCC_PATH),)
	@echo 'Toolkit   none: there is no $(NVCC) on the PATH. ./run.sh and `make grade` use the emulator.'
	@bash tools/doctor.sh published '$(CARD)' $(firstword $(SITE_ARCHS))
	@printf '%s\n' '' 'For a GPU, run on the cluster:' '    module load cuda' '    $(SRUN) make doctor'; exit 1
else
	@echo "Toolkit   $(NVCC_PATH), CUDA $$($(NVCC_PATH) --version | sed -n 's/.*release \([0-9.]*\).*/\1/p'); building for $$(grep -o 'code=[a-z]*_[0-9a-z]*' <<<'$(ARCH_FLAGS)' | cut -d= -f2 | xargs)"
	@$(ARCH_SCRIPT) >/dev/null
	@said=$$($(MAKE) -s build/gpu/doctor 2>&1 >/dev/null) || { echo "$$said"; exit 1; }
	@bash tools/doctor.sh profiler
	@build/gpu/doctor || { bash tools/doctor.sh published '$(CARD)' $(firstword $(SITE_ARCHS)); exit 1; }
endif
