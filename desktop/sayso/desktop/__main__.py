from sayso.desktop.launch import main

main()
