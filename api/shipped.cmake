# Compiles the files of scenarios/ into the library, as the table that shipped.h declares.
file(GLOB top_files CONFIGURE_DEPENDS LIST_DIRECTORIES false RELATIVE ${PROJECT_SOURCE_DIR}/scenarios
     scenarios/*.yaml scenarios/*.csv)
file(GLOB lower_files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/scenarios scenarios/*/*.yaml scenarios/*/*.csv)
embed_table(api api/call/shipped.h ShippedFile shipped_files ${PROJECT_SOURCE_DIR}/scenarios ${top_files} ${lower_files})
