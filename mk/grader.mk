# The grader, the workers that hold CUDA code, and what students do with them.

EXERCISE_OBJECTS := $(call host_objects,$(filter-out %/entry.cpp,$(wildcard grader/exercises/*/*.cpp))) \
    $(foreach exercise,$(EXERCISES),$(call serial_objects,$(exercise)))
# All of the grader but its main(): the tools and the tests use it too.
GRADER_ROOMS := core process building rubric running diagnosis checks marking report explain
GRADER_OBJECTS := $(call host_objects,$(wildcard $(GRADER_ROOMS:%=grader/%/*.cpp)) grader/doctest.cpp) $(EXERCISE_OBJECTS) $(COMMON)
# The list is a prerequisite too, so that an exercise is linked in even if its files carry old dates.
GRADER_PARTS := $(GRADER_OBJECTS) build/host/grader-objects
build/host/grader-objects: FORCE
	@$(call update,$@,$(GRADER_OBJECTS))

define link_with_grader
@mkdir -p $(@D)
@$(CXX) $(filter %.o,$^) -o $(part) -pthread $(FILESYSTEM) && $(finish)
endef

build/host/bin/grader: build/host/grader/main.o build/host/grader/criteria.o $(GRADER_PARTS)
	$(link_with_grader)

# ./run.sh is the first thing that a student types, so it waits for no more than it uses.
build/host/bin/showcase: build/host/tools/showcase.o $(filter-out build/host/grader/explain/% build/host/grader/report/% %/doctest.o,$(GRADER_PARTS))
	$(link_with_grader)

build/host/bin/%: build/host/tools/%.o $(GRADER_PARTS)
	$(link_with_grader)

# These only read source files, and need not wait for the whole grader to be built.
SOURCE_TOOLS := build/host/bin/own_headers build/host/bin/check_pack
$(SOURCE_TOOLS): build/host/bin/%: build/host/tools/%.o $(call host_objects,grader/building/includes.cpp grader/core/text.cpp starter/common/files.cpp)
	@mkdir -p $(@D)
	@$(CXX) $^ -o $(part) $(FILESYSTEM) && $(finish)

# A worker is one CUDA file linked with the harness of its exercise.
WORKER_CORE := $(call host_objects,$(addprefix grader/runtime/worker/,main.cpp audit.cpp without_serial.cpp))
gpu_OBSERVER := build/gpu/grader/runtime/worker/intercept.o build/gpu/grader/runtime/worker/trace_cupti.o
cpu_OBSERVER := build/cpu/grader/runtime/worker/intercept.o build/host/grader/runtime/worker/trace_emulator.o
checked_OBSERVER := $(cpu_OBSERVER)
worker_libraries = -Wl,@build/$1/wrapped $(if $(filter gpu,$1),-lcupti) $($1_LIBRARIES)

# The linker sends calls of NAME to every __wrap_NAME that the harness defines.
build/%/wrapped: $$($$*_OBSERVER) $$($$*_RUNTIME)
	@mkdir -p $(@D)
	@nm $^ | sed -n 's/.* T __wrap_/--wrap=/p' >$(part) && $(finish)

define link_worker
@mkdir -p $(@D)
@$($1_LINK) $< -Wl,--whole-archive $(filter %.a,$^) -Wl,--no-whole-archive -o $(part) $(WORKER_LIBRARIES) $(call worker_libraries,$1)
@$(finish)
endef

define worker_rules
build/$2/harness/$1.a: $(WORKER_CORE) build/host/grader/exercises/$1/entry.o $(call serial_objects,$1) \
		$($2_OBSERVER) $($2_RUNTIME) build/$2/wrapped
	@mkdir -p $$(@D) && rm -f $$(part)
	@ar qc $$(part) $$(filter %.o,$$^) && $$(finish)

build/$2/workers/$1/yours: build/$2/starter/$1/cuda_$1.o build/$2/harness/$1.a
	$$(call link_worker,$2)

# The students' pack holds the baseline or its stand-in, compiled.
build/$2/workers/$1/baseline: $(firstword $(wildcard grader/exercises/$1/stand_in.o grader/exercises/$1/baseline.o) build/$2/grader/exercises/$1/baseline.o) build/$2/harness/$1.a
	$$(call link_worker,$2)

build/$2/workers/$1/%: build/$2/solutions/$1/%.o build/$2/harness/$1.a
	$$(call link_worker,$2)
endef
$(foreach exercise,$(EXERCISES),$(foreach variant,gpu cpu checked,$(eval $(call worker_rules,$(exercise),$(variant)))))

grader/exercises/%/baseline.cu:
	@echo 'This pack was made without nvcc, so it has no baseline to time you against. Tell your instructor; until then use BACKEND=cpu.' >&2; exit 1

stage_workers = $(foreach exercise,$2,$(patsubst solutions/%.cu,build/$1/workers/%,$(wildcard solutions/$(exercise)/*.cu)))
step_workers = $(call stage_workers,$1,$(addsuffix /steps,$2))

# How the grader builds a submission, and what the sandbox must show for that.
NVCC_CHECK = $(if $(NVCC_PATH),$(gpu_BASE) $(firstword $(ARCH_FLAGS)) $(NVCCFLAGS))
gpu_VISIBLE := $(CUDA_ROOT)
checked_VISIBLE := grader/runtime/emulator $(TRANSLATOR) build/checked/precompiled $(CUDA_ROOT)
CXX_ROOT := $(realpath $(dir $(realpath $(shell command -v $(firstword $(CXX)))))..)
define harness_settings
variant = $*
compile = $($*_COMPILE)
nvcc = $(if $(filter checked,$*),$(NVCC_CHECK))
link = $($*_LINK)
libraries = $(call worker_libraries,$*)
sanitizer = $(or $(wildcard $(CUDA_ROOT)/bin/compute-sanitizer),$(shell command -v compute-sanitizer))
visible = starter/common build/$*/wrapped $($*_VISIBLE) $(CXX_ROOT) $(SANDBOX_PATHS)
srun = $(SRUN)
pack = $(if $(filter gpu,$*),$(if $(wildcard grader/exercises/*/baseline.cu),no,yes))
stages = $(if $(filter gpu,$*),$(patsubst solutions/%.cu,%,$(sort $(wildcard solutions/*/*.cu))))
stand_ins = $(patsubst grader/exercises/%/stand_in.o,%,$(wildcard grader/exercises/*/stand_in.o))
versions = $(shell { $(CXX) -dumpfullversion -dumpversion; $(if $(filter gpu,$*),$(NVCC_PATH) --version | grep release;) } 2>&1)
endef

build/%/harness.ini: FORCE $$($$*_TOOLS)
	@$(call update,$@,$(harness_settings))

CHOSEN := $(or $(filter $(EXERCISES),$(subst $(comma), ,$(EXERCISE))),$(EXERCISES))

.PHONY: harness-gpu harness-checked showcase-gpu showcase-cpu backend grade replay submit

harness-gpu harness-checked: harness-%: build/host/bin/grader build/%/harness.ini $(foreach exercise,$(CHOSEN),build/%/harness/$(exercise).a)
	@:
harness-gpu: build/gpu/doctor $(CHOSEN:%=build/gpu/workers/%/baseline) $(call stage_workers,gpu,$(CHOSEN))
# The emulator gives a second opinion on a wrong result. Without it, grading goes on.
harness-gpu: $(if $(shell $(is_clang) && echo yes),,build/checked/harness.ini $(CHOSEN:%=build/checked/harness/%.a))

showcase-gpu showcase-cpu: showcase-%: build/host/bin/showcase build/%/harness.ini $$(call stage_workers,$$*,$(CHOSEN)) \
		$(foreach exercise,$(CHOSEN),build/%/harness/$(exercise).a)
	@:

# Prints gpu when one can be used, and else cpu, after saying why. With an argument, it adds what the probe found.
ifneq ($(BACKEND),)
find_backend = echo $(BACKEND)
else ifeq ($(NVCC_PATH),)
find_backend = echo 'There is no nvcc here, so the emulator runs the CUDA code.' >&2; echo cpu
else
define find_backend
if ! nvidia-smi -L 2>/dev/null | grep -q GPU; then echo 'There is no GPU here, so the emulator runs the CUDA code.' >&2; echo cpu; \
elif $(MAKE) -s build/gpu/doctor >&2 && facts=$$(build/gpu/doctor --facts); then echo gpu $(if $1,"$$facts"); \
else [ -z "$$facts" ] || echo "$$facts" >&2; echo 'So the emulator runs the CUDA code.' >&2; echo cpu; fi
endef
endif

backend:
	+@$(call find_backend)

# EXPLAIN=off saves the seconds that it takes to say why a level was missed.
EXPLAIN_FLAG := $(if $(filter off,$(EXPLAIN)),,--explain)

MORE_MEMORY := This job has $(MEMORY_MB) MB of memory. Ask for more, as with srun --mem=4G.

define run_grader
+@read -rd '' variant facts < <($(call find_backend,with facts)); variant=$${variant/cpu/checked}; \
{ { [ $$variant = gpu ] || $(MAKE) -s needs-gcc; } && $(MAKE) -s harness-$$variant || { echo 'NOT GRADED: the grader itself could not be built on this machine.$(if $(MEMORY_IS_TIGHT), $(MORE_MEMORY))' >&2; exit 3; }; } && \
build/host/bin/grader build/$$variant --submission "$$SUBMISSION" --exercise "$$EXERCISE" --only "$$ONLY" \
    --seed "$$SEED" --rubric "$$RUBRIC" --out "$(if $(OUT_WAS_TYPED),$$OUT)" --interactive --probed "$$facts" $1 || \
{ status=$$?; [ $$status -ne 137 ] || echo 'NOT GRADED: the grader was killed. $(MORE_MEMORY)' >&2; exit $$status; }
endef

grade: ## Mark starter/, or SUBMISSION=folder, file or submission.tar.gz. Takes EXERCISE=, ONLY=criterion, SEED=, RUBRIC=, OUT=, EXPLAIN=off, SANDBOX=off
	$(call run_grader,$(EXPLAIN_FLAG))

replay: ## Run one CASE= from a report again, for EXERCISE=
	@[ -n "$$CASE" ] || { echo 'Copy the whole `make replay` line from a report; it has a CASE=.' >&2; exit 2; }
	$(call run_grader,--case "$$CASE")

student_files = cuda_$1.cu $($1_EXTRA_FILES)

submit: build/host/bin/own_headers ## Pack your files into submission.tar.gz, and check that archive
	+@COMPILE='$($(PROGRAM_BACKEND)_COMPILE)' COMPILE_NEEDS='$($(PROGRAM_BACKEND)_TOOLS)' bash tools/submit.sh starter/answers.md \
	    $(foreach exercise,$(EXERCISES),$(addprefix starter/$(exercise)/,$(call student_files,$(exercise))))
