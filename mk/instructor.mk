# What only the instructor's copy has: handing out, class grading and calibration.

.PHONY: handout dist gradescope grade-class similarity calibrate

SITE_FACTS := $(foreach name,SRUN ACCOUNT PARTITION CARD GPU_ARGUMENT TEACHING_FOLDER LOGIN_HOST SSH_PORT,$(call quote,$(name)=$($(name))))

handout: ## Bring the handout's points, thresholds and commands in line with the rubric, the calibration and site.mk
	@python3 -B -X utf8 -m grader.classroom.pack_texts . "$$RUBRIC" '' $(SITE_FACTS)

# The pack gets the plainest right kernel of each exercise, as machine code for each generation of GPU. PTX could be
# pasted into a submission.
plainest = $(firstword $(wildcard grader/exercises/$1/stand_in.cu) grader/exercises/$1/baseline.cu)
PACK_ARCH_FLAGS = $(shell $(ARCH_SCRIPT) --for-pack 2>/dev/null)
build/gpu/dist/%.o: build/gpu/$$(basename $$(call plainest,$$*)).o tools/architectures.sh
	@mkdir -p $(@D) && echo '  nvcc    $(call plainest,$*) (for the pack)'
	@$(gpu_BASE) $(PACK_ARCH_FLAGS) -Istarter/$* -c $(call plainest,$*) -o $(part) && $(finish)

# And the thresholds for every GPU on which the solutions have been timed, the one in sight among them.
.PHONY: pack-thresholds
pack-thresholds: build/host/bin/calibrate build/gpu/harness.ini $$(BASELINES) $$(PACK_TOOLS)
	+@backend=$$($(MAKE) -s BACKEND= backend 2>/dev/null) && { [ $$backend = cpu ] || $(MAKE) -s EXPLAIN=off harness-gpu; } && \
	build/host/bin/calibrate "$$RUBRIC" --hand-out "$$EXERCISE" $$backend

# And the solutions' estimated times must be there for every card that `make explain` knows.
build/walked/dist/%.json: build/host/bin/explain build/walked/harness/%.a build/walked/dist/rubric grader/explain/cards.ini \
		$$(wildcard grader/exercises/$$*/baseline.cu solutions/$$*/*.cu starter/$$*/*.hpp)
	@echo '  walk    solutions/$*'
	@EXERCISE=$* SUBMISSION= WORKLOAD= build/host/bin/explain --baselines >$(part) || echo {} >$(part)
	@$(finish)

build/walked/dist/rubric: FORCE
	@mkdir -p $(@D) && { cmp -s "$${RUBRIC:-grader/rubric.ini}" $@ || cp "$${RUBRIC:-grader/rubric.ini}" $@; }

.PHONY: pack-estimates
pack-estimates: try-explainer
	+@[ ! -e build/walked/harness.ini ] || $(MAKE) -s $(CHOSEN:%=build/walked/dist/%.json)

BASELINES := $(if $(and $(NVCC_PATH),$(filter-out cpu,$(or $(BACKEND),gpu))),$(CHOSEN:%=build/gpu/dist/%.o))
ESTIMATES := $(if $(and $(NVCC_PATH),$(EXPLAIN_FLAG)),pack-estimates)
write_pack = bash tools/dist.sh $1 "$$EXERCISE" '$(if $(BASELINES),build/gpu/dist)' \
    '$(foreach exercise,$(EXERCISES),$(exercise):$(or $($(exercise)_GIVEN),70))' "$(if $(ESTIMATES),$$([ ! -e build/walked/harness.ini ] || echo build/walked/dist))" \
    "$$RUBRIC" $(SITE_FACTS)
PACK_TOOLS := build/host/bin/check_pack $(if $(RUBRIC),build/host/bin/grader) $(ESTIMATES)
# Machine code serves the later GPUs of its own generation too.
UNCOVERED = $(strip $(if $(BASELINES),$(shell built=$$(grep -oP 'sm_\K[0-9]+' <<<'$(PACK_ARCH_FLAGS)'); for arch in $(SITE_ARCHS); do \
    awk -v gpu=$${arch//[^0-9]} '$$1 <= gpu && int($$1 / 10) == int(gpu / 10) { exit 1 }' <<<"$$built" && echo $$arch; done),$(SITE_ARCHS)))
class_files = $(foreach exercise,$1,$(addprefix $(exercise):,$(call student_files,$(exercise))))

dist: $(PACK_TOOLS) $(if $(BASELINES),pack-thresholds) ## Write build/cuda-lab.tar.gz for students, with the exercises of RUBRIC=, or just EXERCISE="a b". TEMPLATE=folder also writes a git repository
	@$(call write_pack,build/cuda-lab.tar.gz)
	@[ -z '$(UNCOVERED)' ] || printf '%s\n' '' '*** WARNING: THIS PACK CANNOT GRADE ON $(if $(word 2,$(SITE_ARCHS)),ALL OF THE CARDS,THE $(CARD)). ***' \
	    'Its baselines hold no code for $(UNCOVERED): $(if $(BASELINES),this toolkit or ARCH= leaves it out,they were not built with nvcc).' \
	    'Build it with the toolkit that students will use, such as: make dist NVCC=/usr/local/cuda-12.9/bin/nvcc' >&2
	@echo 'To hand it out: tar -xzf build/cuda-lab.tar.gz --strip-components=1 -C $(TEACHING_FOLDER)'
	$(if $(filter TEMPLATE=%,$(MAKEOVERRIDES)),@bash tools/template/write.sh build/cuda-lab.tar.gz "$$TEMPLATE")

gradescope: $(PACK_TOOLS) $(if $(filter cpu,$(BACKEND)),,build/gpu/flags pack-thresholds) ## Write build/autograder.zip, likewise. BACKEND=cpu makes it use the emulator
	@$(call write_pack,build/autograder.tar.gz) >/dev/null
	@bash tools/gradescope/pack.sh build/autograder.tar.gz build/autograder.zip $(or $(BACKEND),gpu) $(call class_files,$(CHOSEN))
	@rm build/autograder.tar.gz

# The emulator is used only when asked for: without BACKEND=cpu, a missing GPU is a fault of the machine.
CLASS_VARIANT := $(if $(filter cpu,$(BACKEND)),checked,gpu)

# Marks alone need no grader, and with Slurm a job builds it.
grade-class: ## Add SUBMISSIONS=zip-or-folder to the class in OUT=folder. Takes EXERCISE=, MARKS=, ROSTER=, SLURM=1, ITEM=, UNDO=1, SANDBOX=off, JOBS=
	@[ -n "$$OUT" ] || { echo 'usage: make grade-class SUBMISSIONS=<zip or folder> OUT=<folder>' >&2; exit 2; }
	+@[ -z "$$SUBMISSIONS$$EXERCISE$$SEED" ] || $(if $(filter 1,$(SLURM)),true,$(MAKE) -s harness-$(CLASS_VARIANT))
	@python3 -B -X utf8 -m grader.classroom --harness=build/$(CLASS_VARIANT) --submissions="$$SUBMISSIONS" --out="$$OUT" \
	    --exercise="$$EXERCISE" --rubric="$$RUBRIC" --seed="$$SEED" --roster="$$ROSTER" --marks="$$MARKS" --item="$$ITEM" \
	    --undo=$(call quote,$(if $(filter command,$(origin UNDO)),$(value UNDO))) $(addprefix --file=,$(call class_files,$(EXERCISES))) \
	    --jobs='$(or $(JOBS),$(if $(filter 1,$(SLURM)),$(SLURM_THROTTLE),1))' $(if $(filter off,$(SANDBOX)),--no-sandbox) $(EXPLAIN_FLAG) \
	    $(if $(filter 1,$(SLURM)),--sbatch='$(wordlist 2,99,$(SRUN)) $(SBATCH_OPTIONS)' $(addprefix --array-size=,$(ARRAY_SIZE)))

# The Python that has the package copydetect.
PYTHON ?= python3

similarity: ## Rank the pairs of alike submissions in OUT=folder. Takes EARLIER=folder and EXERCISE=
	@[ -n "$$OUT" ] || { echo 'usage: make similarity OUT=<the folder of make grade-class>' >&2; exit 2; }
	@$(PYTHON) -B -X utf8 -m grader.classroom.similarity "$$OUT" "$$EARLIER" "$$EXERCISE"

calibrate: ## Measure the solutions on this card, and write thresholds for it. SLURM=1 does so on each of site.mk's CARD_NODES
ifeq ($(SLURM),1)
	@for node in $(or $(CARD_NODES),''); do \
	    $(SRUN) $(SBATCH_OPTIONS) $${node:+--nodelist=$$node} env -u MAKEFLAGS -u MAKELEVEL make calibrate SLURM= "RUBRIC=$$RUBRIC" || exit; done
else
	@build/host/bin/calibrate "$$RUBRIC"
calibrate: build/host/bin/calibrate harness-gpu $(call stage_workers,gpu,$(EXERCISES)) $(EXERCISES:%=build/gpu/workers/%/baseline)
endif
