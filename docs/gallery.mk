.PHONY: gallery
##: Draw the pictures of the README and the manual again
gallery: $(PROGRAM)
	@$(NEED) gallery test-tools
	PATH=$(call quote,$(abspath $(BUILD))):$$PATH docs/gallery.sh
