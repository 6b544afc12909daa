from tarinoi_debugger.cli.main import main

main()
