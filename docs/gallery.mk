# The README's pictures. They are kept in the repository so that it shows them without a build.
GALLERY := demo galaxy ridges bokeh

.PHONY: gallery
##: Draw the README's pictures again, from scenes/examples
gallery: $(PROGRAM)
	@mkdir -p docs/gallery
	set -e; for name in $(GALLERY); do \
	  $(PROGRAM) render scenes/examples/$$name.json --size 400 --compression small \
	    -o docs/gallery/$$name.png; \
	done
