from factmend.cli import main

main()
