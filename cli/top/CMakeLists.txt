add_companion(top job_folder log_writer dump_readers PkgConfig::CURL PkgConfig::CURSES)
