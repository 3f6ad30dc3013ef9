from polyzero.cli.main import main

main()
