# Settings for `npud --config FILE`. The values shown are the defaults.

# Where to listen. Whoever can reach this path may connect, so its folder decides who that is.
socket: /run/npud/npud.sock

# Where compiled kernels are kept between runs. Several daemons of one user may share the folder.
# The default is $XDG_CACHE_HOME/npud, or else ~/.cache/npud.
#cache_dir: /var/cache/npud

# How much each level of the cache may hold; 0 turns it off. What was used longest ago goes first.
cache_memory_mib: 128
cache_disk_mib: 512

# The most compiles and launches that run at once, each in a process. Others wait their turn.
workers: 16

# Host threads for each launch; 0 is one for each CPU. NPUD_THREADS overrides this.
threads: 0

# A launch that takes longer is stopped with the status `hang`, unless it set a limit of its own.
launch_timeout_seconds: 600
