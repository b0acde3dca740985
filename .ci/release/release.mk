# Installing and packaging.

PREFIX ?= /usr/local
PORTABLE_PROGRAM := $(BUILD)/portable/circler

.PHONY: install uninstall dist deb

##: Install under PREFIX, inside DESTDIR if that is set
install: $(PROGRAM)
	@.ci/release/install.sh $(call quote,$(DESTDIR)$(PREFIX)) $(PROGRAM)

##: Remove what `make install` put there
uninstall:
	@.ci/release/install.sh $(call quote,$(DESTDIR)$(PREFIX)) --remove

PACK = @NVCC=$(call quote,$(if $(filter 1,$(CUDA)),$(NVCC))) HDF5_LIBS=$(call quote,$(HDF5_LIBS)) \
  .ci/release/pack.sh

##: Build a relocatable archive that needs only glibc, in $(BUILD)/release
dist: $(PORTABLE_PROGRAM)
	$(PACK) archive $< $(BUILD)/release

##: Build a Debian package, in $(BUILD)/release
deb: $(PROGRAM)
	@$(NEED) release
	$(PACK) deb $< $(BUILD)/release

# An RPATH, unlike a RUNPATH, also serves the bundled libraries' own dependencies.
$(PORTABLE_PROGRAM): $(PROGRAM)
	@mkdir -p $(@D)
	$(call show,LINK,$@) $(LINK) -Wl,--disable-new-dtags,-rpath,'$$ORIGIN/../lib/circler' \
	  -o $@ $(PROGRAM_PARTS) $(LIBS)
