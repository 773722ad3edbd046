# `make help` lists the targets. The site's settings are in site.mk, and the rules by topic in mk/.
# Only class grading starts jobs itself. For the rest, put srun in front, as in `srun ... make`.

# make would keep the blanks before a trailing comment, and a Windows line end, as part of a value.
define line_end


endef
$(eval $(subst <end>,$(line_end),$(shell sed -E 's/^\xef\xbb\xbf//; s/\s*(\x23.*)?$$/<end>/' site.mk)))

SRUN := $(strip srun $(addprefix -A ,$(ACCOUNT)) $(addprefix -p ,$(PARTITION)) $(GPU_ARGUMENT) $(JOB_RESOURCES))

# An exercise is a folder in starter/ whose exercise.mk names its program.
EXERCISES := $(patsubst starter/%/exercise.mk,%,$(wildcard starter/*/exercise.mk))
include $(EXERCISES:%=starter/%/exercise.mk)
PROGRAMS := $(foreach exercise,$(EXERCISES),$($(exercise)_PROGRAM))

SHELL := bash
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SECONDEXPANSION:
MAKEFLAGS += --no-builtin-rules --no-print-directory

# One compiler for each of the job's processors, as far as its memory goes: each may take 600 MB.
ALLOWANCE := $(shell bash tools/allowance.sh)
MEMORY_MB := $(word 2,$(ALLOWANCE))
MEMORY_IS_TIGHT := $(shell (($(MEMORY_MB) < 1900)) && echo yes)
ifeq ($(MAKELEVEL)$(filter clean,$(MAKECMDGOALS)),0)
MAKEFLAGS += --jobs=$(shell printf '%s\n' $(firstword $(ALLOWANCE)) $$(($(MEMORY_MB) / 600 + ($(MEMORY_MB) < 600))) | sort -n | head -n 1)
endif

# `cp -r` from a read-only teaching folder makes a read-only copy, which its owner may mend.
ifneq ($(shell [ -w . ] || { [ -O . ] && chmod -R u+w .; } && echo writable),writable)
$(error This folder is read-only. Work in a copy: bash $(TEACHING_FOLDER)/tools/update.sh ~/$(notdir $(TEACHING_FOLDER)))
endif

# OUT and FROM are too common names to be taken from the environment where they have a default.
OUT_WAS_TYPED := $(filter command,$(origin OUT))
FROM_WAS_TYPED := $(filter command,$(origin FROM))

# What users type reaches the recipes through the environment, so that it stays text.
USER_TEXT := SUBMISSION SUBMISSIONS OUT RUBRIC ROSTER MARKS EARLIER FROM ITEM CASE SEED EXERCISE ONLY SIZE FOR WORKLOAD TEMPLATE
$(foreach name,$(USER_TEXT),$(eval override $(name) := $$(value $(name))))
export $(USER_TEXT)

include mk/toolchain.mk mk/compile.mk mk/programs.mk mk/grader.mk mk/explain.mk mk/run.mk
-include mk/instructor.mk mk/bench.mk mk/tests.mk mk/opencl.mk

.PHONY: help update clean FORCE

help: ## List these targets
	@grep -hE '^[a-z-]+:.* ## ' Makefile mk/*.mk | sed -E 's/:.* ## /\t/' | awk -F'\t' '{printf "  make %-12s %s\n", $$1, $$2}'
	@printf '\n%s\n' 'Any of them takes BACKEND=gpu|cpu, ARCH=sm_70, NVCC=path, CXX=g++-12 and DEPS=folder.'
	@printf '%s\n' 'On the cluster: $(SRUN) make'

update: ## Bring in the newer pack from the teaching folder, or FROM=folder. Your work stays
	@bash tools/update.sh . $(if $(FROM_WAS_TYPED),"$$FROM",'$(TEACHING_FOLDER)')

clean: ## Remove what was built (grades and pictures stay)
	rm -rf $(addprefix build/,host gpu cpu checked walked coverage deps) $(PROGRAMS)
