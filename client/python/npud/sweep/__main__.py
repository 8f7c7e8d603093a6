from npud.sweep.command import main

raise SystemExit(main())
