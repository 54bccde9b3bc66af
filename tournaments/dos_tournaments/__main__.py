from dos_tournaments.cli import main

main()
