add_library(config STATIC destinations.c glob.c job_name.c launcher.c name_template.c quantity.c
                          settings.c settings_file.c span.c table.c triggers.c types.c variables.c)
target_link_libraries(config PUBLIC base)
