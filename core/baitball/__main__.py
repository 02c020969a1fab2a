from baitball.cli.app import main

main()
