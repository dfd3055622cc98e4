# Tests, fuzzing, benchmarks and lint; included by the Makefile. See tests/README.md.

CLANG = clang
FUZZ_SECONDS = 600

.PHONY: check check-unit check-fuzz-corpus check-e2e e2e-programs test-programs fuzz bench lint format
.PHONY: screens coverage

UNIT_TESTS := $(basename $(call find,tests/unit/test_*.c))
UNIT_SUPPORT := $(patsubst %.c,obj/%.o,$(call find,tests/unit/support/*.c))
FUZZ_TARGETS := $(basename $(call find,tests/fuzz/fuzz_*.c))
TOOLS := $(basename $(call find,tests/tools/*.c))
BENCH_TOOLS := $(basename $(call find,tests/bench/*.c))
TEST_PROGRAMS = $(UNIT_TESTS) $(FUZZ_TARGETS) $(TOOLS) $(BENCH_TOOLS)

# $(call pick,NAMES,PREFIX,ALL) is ALL, or those of NAMES, given with or without the file prefix.
pick = $(if $1,$(addprefix $2,$(patsubst $(notdir $2)%,%,$1)),$3)

TEST_ENV = TEST_SRCDIR='$(abs_srcdir)/tests' BUDGETTOP='$(CURDIR)/budgettop' \
	PYTHONPATH='$(abs_srcdir)/tests:$(abs_srcdir)/tests/e2e' PYTHONDONTWRITEBYTECODE=1

check: check-unit check-fuzz-corpus check-e2e

test-programs: budgettop $(TEST_PROGRAMS)

e2e-programs: budgettop $(TOOLS)

$(UNIT_TESTS): %: obj/%.o $(UNIT_SUPPORT) $(ARCHIVE)
	$(if $(CMOCKA_LIBS),,$(error install libcmocka-dev or libcmocka-devel, and configure again))
	@mkdir -p $(@D)
	$(call say,LINK) $(LINK) -o $@ $^ $(CMOCKA_LIBS) $(LIBS)

$(FUZZ_TARGETS) $(TOOLS) $(BENCH_TOOLS): %: obj/%.o $(ARCHIVE)
	@mkdir -p $(@D)
	$(call say,LINK) $(LINK_PROGRAM)

$(FUZZ_TARGETS): obj/tests/fuzz/replay.o

# Tools find the module beside themselves, as the program does.
MODULE_LINKS = tests/tools/slurm-modules tests/bench/slurm-modules
$(TOOLS) $(BENCH_TOOLS): $(EXPORTED_OBJECTS) | $(if $(MODULE),$(MODULE_LINKS))
$(MODULE_LINKS): | $(MODULE)
	@mkdir -p $(@D)
	$(call say,LINK) ln -sfn ../../slurm-modules $@

tests/bench/bare_call: LIBS += $(SLURM_LIBS)

# Unit tests print their cases when one fails, or when UNIT names them.

check-unit: $(addsuffix .run,$(call pick,$(UNIT),tests/unit/test_,$(UNIT_TESTS)))

$(UNIT_TESTS:=.run): %.run: % FORCE
	$(call say,TEST,$<) $(TEST_ENV) $< $(if $(UNIT),,>obj/$<.log 2>&1 || { cat obj/$<.log; false; })

check-e2e: e2e-programs
	$(call say,PYTEST,$(PYTHON)) cd $(srcdir) && $(TEST_ENV) $(PYTHON) -m pytest $(PYTEST_ARGS)

screens: tests/unit/test_screens
	rm -f $(srcdir)/tests/screens/*.txt
	$(call say,WRITE,tests/screens) $(TEST_ENV) REWRITE_SCREENS=1 $<

# Coverage has a build of its own, under /tmp since the tests' other users must write its counts.

coverage:
	folder=$$(mktemp -d) && trap 'rm -rf "$$folder"' EXIT && chmod 755 "$$folder" && cd "$$folder" && \
	'$(abs_srcdir)/configure' --quiet CFLAGS='-O0 --coverage' \
		CPPFLAGS='-include $(abs_srcdir)/tests/coverage.h' && $(MAKE) test-programs && \
	find obj/src -name '*.gcno' | sed 's/gcno$$/gcda/' | xargs touch && chmod -R a+rwX obj && \
	{ $(MAKE) -k check; status=$$?; '$(abs_srcdir)/scripts/coverage.py' obj/src && exit $$status; }

# Fuzzing. Each target is built twice: around replay.c, and with clang around libFuzzer.

PICKED_FUZZ_TARGETS = $(call pick,$(FUZZ),tests/fuzz/fuzz_,$(FUZZ_TARGETS))
FUZZ_FLAGS = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

check-fuzz-corpus: $(PICKED_FUZZ_TARGETS:=.replay)

$(FUZZ_TARGETS:=.replay): tests/fuzz/fuzz_%.replay: tests/fuzz/fuzz_% FORCE
	$(call say,REPLAY,$<) $(TEST_ENV) $< $(srcdir)/tests/fuzz/corpus/$*/*

fuzz: $(PICKED_FUZZ_TARGETS:=.fuzz)

$(FUZZ_TARGETS:=.fuzz): tests/fuzz/fuzz_%.fuzz: obj/fuzz/tests/fuzz/fuzz_% FORCE
	@mkdir -p fuzz-work/$*/corpus
	$(call say,FUZZ,$*) $(TEST_ENV) $< -max_total_time=$(FUZZ_SECONDS) -timeout=20 \
		-artifact_prefix=fuzz-work/$*/ fuzz-work/$*/corpus $(srcdir)/tests/fuzz/corpus/$* \
		>fuzz-work/$*/log 2>&1 || { tail -n 80 fuzz-work/$*/log; false; }
	@echo "$*: $$(tail -n 1 fuzz-work/$*/log)"

$(FUZZ_TARGETS:%=obj/fuzz/%): %: %.o obj/fuzz/libbudgettop.a
	$(call say,LINK) $(CLANG) $(FUZZ_FLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(LIBS)

obj/fuzz/libbudgettop.a: $(SOURCES:%.c=obj/fuzz/%.o) obj/sources
	$(call say,AR) rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

obj/fuzz/%.o: $(srcdir)/%.c Makefile
	@mkdir -p $(@D)
	$(call say,CLANG,$*.c) $(CLANG) $(SOURCE_FLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c -o $@ $<

# Benchmarks run one after the other, so that they do not disturb each other. A miss stops none.

BENCHMARKS := $(basename $(call find,tests/bench/bench_*.py))

bench: e2e-programs $(BENCH_TOOLS)
	@status=0; for name in $(call pick,$(BENCH),tests/bench/bench_,$(BENCHMARKS)); do \
		began=$$(date +%s); $(TEST_ENV) $(PYTHON) $(srcdir)/$$name.py $(BENCH_ARGS) || status=1; \
		echo "$$name took $$(($$(date +%s) - began)) s"; done; exit $$status

# Lint. FILES, relative to the top of the source tree, restricts it.

LINT_FOLDERS = $(call find,.ci contrib doc scripts src tests)
ALL_FILES := $(shell cd $(srcdir) && find $(LINT_FOLDERS) -name corpus -prune -o -type f -print)
FILES = $(ALL_FILES)
C_FILES = $(filter %.c %.h,$(FILES))
PYTHON_FILES = $(filter %.py,$(FILES))
TYPED_FILES = $(filter-out tests/%,$(PYTHON_FILES)) $(filter tests/cluster/%,$(PYTHON_FILES))
SHELL_FILES = $(shell cd $(srcdir) && awk '/^.(!.*[\/ ](ba)?sh$$| shellcheck shell=)/ \
	{ print FILENAME } { nextfile }' $(filter-out $(C_FILES),$(FILES)) </dev/null)

# $(call run_on,TOOL,OPTIONS,FILES) runs a tool in the source tree, if there are files for it.
run_on = $(if $(strip $3),$(call say,LINT,$1) cd $(srcdir) && $1 $2 $3)

.PHONY: lint-layout lint-scripts
UNBUILT = $(if $(MODULE),,$(MODULE_SOURCES))
lint: lint-layout lint-scripts $(patsubst %.c,obj/%.tidy,$(filter-out %.h $(UNBUILT),$(C_FILES)))

lint-layout:
	$(call run_on,clang-format,--dry-run --Werror,$(C_FILES))
	$(call run_on,black,--quiet --check --diff,$(PYTHON_FILES))

lint-scripts:
	$(call run_on,shellcheck,--external-sources,$(SHELL_FILES))
	$(call run_on,luacheck,--quiet --no-color,$(filter %.lua,$(FILES)))
	$(call run_on,flake8,,$(PYTHON_FILES))
	$(call run_on,mypy,--strict --no-error-summary --cache-dir='$(CURDIR)/obj/mypy',$(TYPED_FILES))

obj/%.tidy: $(srcdir)/%.c $(addprefix $(srcdir)/,.clang-tidy $(filter %.h,$(ALL_FILES))) Makefile
	@mkdir -p $(@D)
	$(call say,TIDY,$*.c) clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(WARNINGS) \
		-fno-caret-diagnostics -Xclang -analyzer-config -Xclang max-nodes=15000
	@touch $@

format:
	$(call run_on,clang-format,-i,$(C_FILES))
	$(call run_on,black,--quiet,$(PYTHON_FILES))
