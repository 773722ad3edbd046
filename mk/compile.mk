# How sources become objects. build/VARIANT/PATH.o comes from PATH.cpp or PATH.cu.

host_objects = $(patsubst %.cpp,build/host/%.o,$1)

build/host/%.o: %.cpp build/host/flags build/deps/ready | build/host/site.hpp $(addprefix build/host/precompiled/,standard.hpp.gch optimised.hpp.gch)
	@mkdir -p $(@D) && echo '  c++     $<'
	@$(CXX_LAUNCHER) $(CXX) $(host_FLAGS) $(EXTRA_FLAGS) $(depend) -c $< -o $(part) && $(finish_object)

OPTIMISED := $(call precompiled,host,optimised)
build/host/grader/%.o: EXTRA_FLAGS := $(OPTIMISED)
# Other people's code, compiled once: speed matters little, and their warnings are not ours.
build/host/starter/common/stb.o: EXTRA_FLAGS := -O1 -w
# Nor does it where no large data is handled, and these compile several times faster so.
LIGHT_ROOMS := . building checks explain marking process report rubric
LIGHTLY := -O0 $(call precompiled,host)
$(call host_objects,tools/profile.cpp tools/explain.cpp tools/debug.cpp $(subst /./,/,$(wildcard $(LIGHT_ROOMS:%=grader/%/*.cpp)))): EXTRA_FLAGS := $(LIGHTLY)
build/host/grader/core/array.o: EXTRA_FLAGS := -O3
build/host/grader/runtime/emulator/%.o build/host/grader/runtime/worker/trace_emulator.o: EXTRA_FLAGS := -Igrader/runtime/emulator/include $(OPTIMISED)

# Reading the standard headers is a third of a compiler's work, so they are read once. A student's file gets only
# those that every exercise's header brings in anyway. A compiler that cannot use the .gch reads the list itself.
checked_HEADERS := chrono cstdint cstdio math.h stdexcept string tuple vector
checked_PRECOMPILE := $(filter-out $(EMUCC) $(call precompiled,checked),$(checked_COMPILE))
host_HEADERS := algorithm chrono cmath cstdio filesystem functional map memory optional set stdexcept string vector
host_PRECOMPILE := $(CXX_LAUNCHER) $(CXX) $(host_FLAGS) -O0

define precompile
@$(call update,$(@:.gch=),$(foreach header,$1,#include <$(header)>$(newline)))
@$2 -x c++-header $(@:.gch=) -o $(part) && $(finish)
endef
build/%/precompiled/standard.hpp.gch: build/%/flags
	$(call precompile,$($*_HEADERS),$($*_PRECOMPILE))
# What was read without optimisation serves no file that is compiled with it.
build/host/precompiled/optimised.hpp.gch: build/host/flags
	$(call precompile,$(host_HEADERS),$(CXX_LAUNCHER) $(CXX) $(host_FLAGS))

$(TRANSLATOR): build/host/grader/runtime/emulator/translate.o
	@$(CXX) $^ -o $(part) && $(finish)

# A file under starter/, solutions/ and so on sees the header of the exercise that its path names.
exercise_of = $(firstword $(filter $(EXERCISES),$(subst /, ,$1)))
cuda_includes = -I. $(addprefix -Istarter/,$(call exercise_of,$1))

gpu_TOOLS := build/gpu/toolkit-works
EMULATOR_FILES := grader/runtime/emulator/emucc grader/runtime/emulator/limits.txt $(wildcard grader/runtime/emulator/include/*.h grader/runtime/emulator/include/*/*)
cpu_TOOLS := build/cpu/flags $(EMULATOR_FILES) $(TRANSLATOR)
checked_TOOLS := build/checked/precompiled/standard.hpp.gch $(EMULATOR_FILES) $(TRANSLATOR)

define cuda_rule
build/$1/%.o: %.cu $$($1_TOOLS)
	@mkdir -p $$(@D) && echo '  $2 $$<'
	@$$($1_COMPILE) $$($1_WARNINGS) $$(call cuda_includes,$$<) $$(depend) -c $$< -o $$(part) && $$(finish_object)
endef
$(eval $(call cuda_rule,gpu,nvcc   ))
$(eval $(call cuda_rule,cpu,emulate))
$(eval $(call cuda_rule,checked,checked))

build/gpu/%.o: %.cpp build/gpu/toolkit-works build/host/flags
	@mkdir -p $(@D) && echo '  c++     $<'
	@$(CXX) $(host_FLAGS) $(addprefix -isystem ,$(CUDA_INCLUDES)) $(depend) -c $< -o $(part) && $(finish_object)

# What a program of each variant links besides its own code.
ADVICE := build/host/starter/common/gpu_advice.o
gpu_RUNTIME := $(ADVICE) build/gpu/starter/common/gpu_facts.o
cpu_RUNTIME := $(ADVICE) build/cpu/starter/common/gpu_facts.o $(call host_objects,$(wildcard grader/runtime/emulator/src/*.cpp))
checked_RUNTIME := $(cpu_RUNTIME) $(call host_objects,$(wildcard grader/runtime/emulator/checks/*.cpp))

COMMON := $(call host_objects,$(addprefix starter/common/,files.cpp image_io.cpp netpbm.cpp exif.cpp stb.cpp))
serial_objects = $(call host_objects,$(filter-out %/main.cpp,$(wildcard starter/$1/*.cpp)))

# Nothing that is built is empty, but a machine that goes down can leave files so, and they would look up to date.
$(shell find build/host build/gpu build/cpu build/checked build/interpreted -type f -empty -not -name '*.part' -not -name '*.ii' -not -name '*.[0-9]*' -delete 2>/dev/null)
-include $(shell find build/host build/gpu build/cpu build/checked build/interpreted -name '*.d' 2>/dev/null)
