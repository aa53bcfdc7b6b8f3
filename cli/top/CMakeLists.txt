add_companion(top live job_folder log_writer dump_readers PkgConfig::CURL PkgConfig::CURSES)
