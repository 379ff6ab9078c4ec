from made_libraries import lab as lab
