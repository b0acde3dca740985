# The libraries that only some inputs need. They are linked statically where they can be, as loading
# them would add to every run: the shared libhdf5 brings 33 others with it.

has_library = $(wildcard $(filter /%,$(shell $(CC) -print-file-name=$(1))))
static_libraries = $(foreach name,$(1),$(if $(call has_library,lib$(name).a),-l:lib$(name).a,-l$(name)))

ifeq ($(origin HDF5_LIBS),undefined)
HDF5_LIBS := $(strip $(if $(call has_library,libhdf5_serial.a),\
  $(call static_libraries,hdf5_serial_hl hdf5_serial sz aec) -ldl))
endif
SOURCES := $(filter-out formats/read/hdf5/$(if $(HDF5_LIBS),without_library.c,library/%),$(SOURCES))

# snappy is written in C++.
LIBS := $(HDF5_LIBS) $(call static_libraries,zstd lz4 snappy stdc++) -static-libgcc $(LIBS)
