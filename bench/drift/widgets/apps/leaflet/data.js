const DEPOTS = [['North depot', 52.4, 4.9, 'open until 18:00'], ['South depot', 51.5, 5.4, 'open until 20:00']];
const LOCKERS = [['Harbour locker', 51.9, 4.3, '3 boxes free'], ['Station locker', 52.1, 5.6, '11 boxes free']];
